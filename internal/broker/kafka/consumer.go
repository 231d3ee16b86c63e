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
	cluster      *Cluster
	client       *kgo.Client
	decompressor *decompressor
	inbox        *broker.Inbox
	// joined is closed once the group has given out its partitions.
	joined chan struct{}
}

type poll struct {
	records []*kgo.Record
	results *broker.ResultBatch
	// err ends the client, once the records have been stored.
	err error
}

// Consume reads the result topics, and commits each batch after the database has.
func (c *Cluster) Consume(ctx context.Context, inbox *broker.Inbox) error {
	decompressor, err := c.newDecompressor(ctx)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	reader := &consumer{cluster: c, decompressor: decompressor, inbox: inbox, joined: make(chan struct{})}
	join := sync.OnceFunc(func() { close(reader.joined) })

	reader.client, err = c.newClient(ctx, func(conn net.Conn) net.Conn { return conn },
		kgo.ConsumerGroup(c.config.Group),
		kgo.InstanceID(instanceID),
		kgo.ConsumeTopics(c.topic(broker.TopicAcks), c.topic(broker.TopicFailures)),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { join() }),
		kgo.AllowAutoTopicCreation(),
		kgo.DisableAutoCommit(),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.FetchMaxBytes(fetchBytes),
		kgo.WithDecompressor(decompressor),
		// A dead letter is not worth waiting for.
		kgo.UnknownTopicRetries(0),
		kgo.AllowIdempotentProduceCancellation())
	if err != nil {
		return err
	}
	defer reader.client.Close()

	polls := make(chan poll)

	group.Go(func() error { return reader.read(ctx, polls) })
	group.Go(func() error { return reader.store(ctx, polls) })
	group.Go(func() error { return reader.watch(ctx) })
	group.Go(func() error { return c.consumeHeartbeats(ctx, inbox) })

	return group.Wait()
}

// read prepares each poll while the one before is being stored.
func (c *consumer) read(ctx context.Context, polls chan<- poll) error {
	for {
		fetches := c.client.PollRecords(ctx, pollRecords)
		c.decompressor.resume(c.client)

		records := fetches.Records()
		records, deliveries := addFailedBatches(fetches, records, list.Map(records, c.deliveryOf))

		select {
		case polls <- poll{records: records, results: c.inbox.Prepare(ctx, deliveries), err: c.fetchError(fetches)}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *consumer) store(ctx context.Context, polls <-chan poll) error {
	for {
		select {
		case next := <-polls:
			if err := cmp.Or(c.storePoll(ctx, next), next.err); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *consumer) storePoll(ctx context.Context, next poll) error {
	if len(next.records) == 0 {
		return nil
	}

	dead, err := c.inbox.Store(ctx, next.results)
	if err != nil {
		return err
	}

	c.publishDeadLetters(ctx, next.records, dead)

	if err := c.client.CommitRecords(ctx, next.records...); err != nil {
		return fmt.Errorf("commit for the group %s: %w", c.cluster.config.Group, err)
	}

	return nil
}

func (c *consumer) deliveryOf(record *kgo.Record) broker.Delivery {
	delivery := broker.Delivery{
		Topic: broker.TopicAcks, Body: record.Value, Address: string(record.Key), RunIDField: c.cluster.config.RunIDField,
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

func (c *consumer) fetchError(fetches kgo.Fetches) error {
	for _, fetchErr := range fetches.Errors() {
		// After a loss on the broker's side, the client has already gone back to where it can read on.
		if _, rewound := errors.AsType[*kgo.ErrDataLoss](fetchErr.Err); rewound || errors.Is(fetchErr.Err, errBudgetSpent) {
			continue
		}

		if batch, failed := errors.AsType[*kgo.ErrDecompressTooLarge](fetchErr.Err); failed {
			return fmt.Errorf("reconnecting to read on in %s, where %w", fetchErr.Topic, failedBatchError(batch))
		}

		if fetchErr.Topic == "" {
			return fmt.Errorf("the group %s: %w", c.cluster.config.Group, fetchErr.Err)
		}

		return topicError(fetchErr.Topic, fetchErr.Err)
	}

	return nil
}

// watch reports what the client keeps to itself while it retries. Reading goes on meanwhile: a missing topic must not
// hold up the other.
func (c *consumer) watch(ctx context.Context) error {
	for failing := false; ctx.Err() == nil; {
		err := c.cluster.probe(ctx, c.client, broker.TopicAcks, broker.TopicFailures, broker.TopicDeadLetters)
		if err == nil {
			if failing {
				c.client.ForceMetadataRefresh()
			}

			err = c.awaitJoin(ctx)
		}

		c.inbox.Report(ctx, err)

		if failing = err != nil; failing {
			sleep.For(ctx, time.Second)
		} else {
			sleep.For(ctx, probeInterval)
		}
	}

	return ctx.Err()
}

func (c *consumer) awaitJoin(ctx context.Context) error {
	select {
	case <-c.joined:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(2 * broker.ResponseTimeout):
		return fmt.Errorf("the group %s has not let us join yet", c.cluster.config.Group)
	}
}
