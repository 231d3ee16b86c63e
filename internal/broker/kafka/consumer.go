package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	pollRecords = 4000
	fetchBytes  = 8 << 20
	// Only the leader consumes. As one static member, it takes its predecessor's place in the group at once, where a
	// member of its own would have to wait until that one's session had timed out.
	instanceID = "dakik-leader"
)

type consumer struct {
	cluster  *Cluster
	client   *kgo.Client
	unpacker *unpacker
	inbox    *broker.Inbox
	// joined is closed once the group has given out its partitions.
	joined chan struct{}
}

type poll struct {
	records []*kgo.Record
	load    *broker.Load
	// fault ends the client, once the records have been stored.
	fault error
}

// Consume reads the result topics, and commits each batch after the database has.
func (c *Cluster) Consume(ctx context.Context, inbox *broker.Inbox) error {
	unpacker, err := c.newUnpacker(ctx)
	if err != nil {
		return err
	}

	parts, ctx := errgroup.WithContext(ctx)
	reader := &consumer{cluster: c, unpacker: unpacker, inbox: inbox, joined: make(chan struct{})}
	join := sync.OnceFunc(func() { close(reader.joined) })

	reader.client, err = c.newClient(ctx, func(conn net.Conn) net.Conn { return conn },
		kgo.ConsumerGroup(c.config.Group),
		kgo.InstanceID(instanceID),
		kgo.ConsumeTopics(c.topic(broker.TopicAcks), c.topic(broker.TopicFailures)),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { join() }),
		kgo.DisableAutoCommit(),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.FetchMaxBytes(fetchBytes),
		kgo.WithDecompressor(unpacker),
		// A dead letter is not worth waiting for.
		kgo.UnknownTopicRetries(0),
		kgo.AllowIdempotentProduceCancellation())
	if err != nil {
		return err
	}
	defer reader.client.Close()

	polls := make(chan poll)

	parts.Go(func() error { return reader.read(ctx, polls) })
	parts.Go(func() error { return reader.store(ctx, polls) })
	parts.Go(func() error { return reader.watch(ctx) })

	return parts.Wait()
}

// read prepares each poll while the one before is being stored.
func (r *consumer) read(ctx context.Context, polls chan<- poll) error {
	for {
		fetches := r.client.PollRecords(ctx, pollRecords)
		r.unpacker.resume(r.client)

		records := fetches.Records()
		records, deliveries := addUnopened(fetches, records, list.Map(records, r.deliveryOf))

		select {
		case polls <- poll{records: records, load: r.inbox.Read(ctx, deliveries), fault: r.faultOf(fetches)}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *consumer) store(ctx context.Context, polls <-chan poll) error {
	for {
		select {
		case next := <-polls:
			if err := cmp.Or(r.take(ctx, next), next.fault); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *consumer) take(ctx context.Context, next poll) error {
	if len(next.records) == 0 {
		return nil
	}

	dead, err := r.inbox.Take(ctx, next.load)
	if err != nil {
		return err
	}

	r.bury(ctx, next.records, dead)

	if err := r.client.CommitRecords(ctx, next.records...); err != nil {
		return fmt.Errorf("commit for the group %s: %w", r.cluster.config.Group, err)
	}

	return nil
}

func (r *consumer) deliveryOf(record *kgo.Record) broker.Delivery {
	delivery := broker.Delivery{
		Topic: broker.TopicAcks, Body: record.Value, DeviceID: string(record.Key), RunIDField: r.cluster.config.RunIDField,
	}

	if strings.HasSuffix(record.Topic, broker.TopicFailures) {
		delivery.Topic = broker.TopicFailures
	}

	// A producer may leave it out, which makes it -1.
	if record.Timestamp.After(time.Unix(0, 0)) {
		delivery.Timestamp = record.Timestamp
	}

	return delivery
}

func (r *consumer) faultOf(fetches kgo.Fetches) error {
	for _, fault := range fetches.Errors() {
		// After a loss on the broker's side, the client has already gone back to where it can read on.
		if _, rewound := errors.AsType[*kgo.ErrDataLoss](fault.Err); rewound || errors.Is(fault.Err, errUnpackedEnough) {
			continue
		}

		if batch, unopened := errors.AsType[*kgo.ErrDecompressTooLarge](fault.Err); unopened {
			return fmt.Errorf("reconnecting to read on in %s, where %w", fault.Topic, whyUnopened(batch))
		}

		if fault.Topic == "" {
			return fmt.Errorf("the group %s: %w", r.cluster.config.Group, fault.Err)
		}

		return topicFault(fault.Topic, fault.Err)
	}

	return nil
}

// watch reports what the client keeps to itself while it retries. Reading goes on meanwhile: a missing topic must not
// hold up the other.
func (r *consumer) watch(ctx context.Context) error {
	for failing := false; ctx.Err() == nil; {
		err := r.cluster.probe(ctx, r.client, broker.TopicAcks, broker.TopicFailures, broker.TopicDeadLetters)
		if err == nil {
			if failing {
				r.client.ForceMetadataRefresh()
			}

			err = r.awaitJoin(ctx)
		}

		r.inbox.Report(ctx, err)

		if failing = err != nil; failing {
			sleep.For(ctx, time.Second)
		} else {
			sleep.For(ctx, probeEvery)
		}
	}

	return ctx.Err()
}

func (r *consumer) awaitJoin(ctx context.Context) error {
	select {
	case <-r.joined:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(2 * broker.AnswerTimeout):
		return fmt.Errorf("the group %s has not let us join yet", r.cluster.config.Group)
	}
}
