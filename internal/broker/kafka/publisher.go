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
// once sent, whatever its deadline. So its sockets are gated, and it is stopped whole when a command in it is over.
type publisher struct {
	cluster *Cluster
	client  *kgo.Client
	life    context.Context
	stop    context.CancelCauseFunc
	sending atomic.Pointer[broker.Batch]
}

// Connect returns a publisher once the cluster has answered, and has the three topics.
func (c *Cluster) Connect(ctx context.Context) (broker.Publisher, error) {
	p := &publisher{cluster: c}
	p.life, p.stop = context.WithCancelCause(ctx)

	var err error

	p.client, err = c.newClient(p.life, func(conn net.Conn) net.Conn { return gate{Conn: conn, publisher: p} },
		kgo.ManualFlushing(), kgo.ProducerBatchMaxBytes(maxBatchBytes))
	if err != nil {
		p.stop(err)

		return nil, err
	}

	if err := p.probe(); err != nil {
		p.Close()

		return nil, err
	}

	return p, nil
}

func (p *publisher) Publish(batch *broker.Batch) error {
	p.sending.Store(batch)

	for i := range batch.Messages {
		due, err := batch.Take(p.life, i)
		if err != nil {
			return err
		}

		if !due {
			continue
		}

		message := &batch.Messages[i]
		record := &kgo.Record{Topic: p.cluster.topic(message.Topic), Key: []byte(message.DeviceID), Value: message.Body}

		p.client.Produce(p.life, record, func(_ *kgo.Record, err error) {
			if err != nil {
				p.stop(topicFault(record.Topic, err))
			} else {
				batch.Confirm(i)
			}
		})
	}

	// Flush fails only if life has ended, and so does a record.
	if _ = p.client.Flush(p.life); p.life.Err() != nil {
		return context.Cause(p.life)
	}

	p.sending.Store(nil)

	return nil
}

func (p *publisher) Watch() error {
	for sleep.For(p.life, probeEvery) {
		if err := p.probe(); err != nil {
			p.stop(err)
		}
	}

	return context.Cause(p.life)
}

func (p *publisher) Close() {
	p.stop(nil)
	p.client.Close()
}

func (p *publisher) probe() error {
	return p.cluster.probe(p.life, p.client, broker.TopicRequested, broker.TopicCompleted, broker.TopicFailed)
}

// gate is a connection that writes nothing while the client holds a command that is over.
type gate struct {
	net.Conn

	publisher *publisher
}

func (g gate) Write(request []byte) (int, error) {
	p := g.publisher

	if batch := p.sending.Load(); batch != nil {
		if err := batch.Check(p.life); err != nil {
			p.stop(err)
		}
	}

	if p.life.Err() != nil {
		return 0, net.ErrClosed
	}

	return g.Conn.Write(request)
}
