package kafka

import (
	"context"
	"net"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// maxBatchBytes is well under what a topic takes by default, since a batch that is too large would never get through.
const maxBatchBytes = 256 << 10

// publisher is an idempotent producer. Such a producer retries by itself, and does not give up a record that it has
// once sent, whatever its deadline. So each write to its sockets is checked first, and it is stopped whole when a
// command in it is no longer wanted.
type publisher struct {
	cluster *Cluster
	client  *kgo.Client
	ctx     context.Context
	stop    context.CancelCauseFunc
	sending atomic.Pointer[broker.Batch]
	pace    broker.Pace
}

// Connect returns a publisher once the cluster has answered, and has the three topics.
func (c *Cluster) Connect(ctx context.Context) (broker.Publisher, error) {
	p := &publisher{cluster: c}
	p.ctx, p.stop = context.WithCancelCause(ctx)

	var err error

	p.client, err = c.newClient(p.ctx, func(conn net.Conn) net.Conn { return checkedConn{Conn: conn, publisher: p} },
		kgo.AllowAutoTopicCreation(), kgo.ManualFlushing(), kgo.ProducerBatchMaxBytes(maxBatchBytes))
	if err != nil {
		p.stop(err)

		return nil, err
	}

	if err = p.probe(); err == nil {
		p.pace.Expected, err = p.expectedRate()
	}

	if err != nil {
		p.Close()

		return nil, err
	}

	return p, nil
}

func (p *publisher) Publish(batch *broker.Batch) error {
	p.sending.Store(batch)

	for i := range batch.Messages {
		due, err := batch.Take(p.ctx, i)
		if err != nil {
			return err
		}

		if !due {
			continue
		}

		message := &batch.Messages[i]
		record := &kgo.Record{Topic: p.cluster.topic(message.Topic), Key: []byte(message.Address), Value: message.Body, Timestamp: batch.Now()}

		p.client.Produce(p.ctx, record, func(_ *kgo.Record, err error) {
			if err != nil {
				p.stop(topicError(record.Topic, err))
			} else {
				batch.Confirm(i)
			}
		})
	}

	// Flush fails only if ctx has ended, and so does a record.
	if _ = p.client.Flush(p.ctx); p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}

	p.sending.Store(nil)

	return nil
}

func (p *publisher) Pace() broker.Pace {
	return p.pace
}

func (p *publisher) Watch() error {
	for sleep.For(p.ctx, probeInterval) {
		if err := p.probe(); err != nil {
			p.stop(err)
		}
	}

	return context.Cause(p.ctx)
}

func (p *publisher) Close() {
	p.stop(nil)
	p.client.Close()
}

func (p *publisher) probe() error {
	return p.cluster.probe(p.ctx, p.client, broker.TopicRequested, broker.TopicCompleted, broker.TopicFailed)
}

// checkedConn is a connection that writes nothing while the client holds an unwanted command.
type checkedConn struct {
	net.Conn

	publisher *publisher
}

func (c checkedConn) Write(request []byte) (int, error) {
	p := c.publisher

	if batch := p.sending.Load(); batch != nil {
		if err := batch.Check(p.ctx); err != nil {
			p.stop(err)
		}
	}

	if p.ctx.Err() != nil {
		return 0, net.ErrClosed
	}

	return c.Conn.Write(request)
}
