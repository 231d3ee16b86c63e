package kafka

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// heartbeatRetry is how often a cluster that has no topic of heartbeats is asked again.
const heartbeatRetry = 30 * time.Second

// consumeHeartbeats reads the topic of heartbeats, whenever there is one, until ctx ends. It has a client of its own, so
// that the results do not depend on the topic. That client is in no group and starts at the end, since an old heartbeat
// is no sign of life.
func (c *Cluster) consumeHeartbeats(ctx context.Context, inbox *broker.Inbox) error {
	for ctx.Err() == nil {
		if err := c.readHeartbeats(ctx, inbox); err != nil {
			inbox.LogHeartbeatFailure(ctx, err)
			sleep.For(ctx, probeInterval)
		}
	}

	return ctx.Err()
}

func (c *Cluster) readHeartbeats(ctx context.Context, inbox *broker.Inbox) error {
	decompressor, err := c.newDecompressor(ctx)
	if err != nil {
		return err
	}

	client, err := c.newClient(ctx, func(conn net.Conn) net.Conn { return conn },
		kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()), kgo.FetchMaxBytes(fetchBytes), kgo.WithDecompressor(decompressor))
	if err != nil {
		return err
	}
	defer client.Close()

	topic := c.topic(broker.TopicHeartbeats)

	awaitTopic(ctx, client, topic)
	client.AddConsumeTopics(topic)

	for {
		fetches := client.PollRecords(ctx, pollRecords)
		decompressor.resume(client)

		inbox.StoreHeartbeats(ctx, list.Map(fetches.Records(), func(record *kgo.Record) broker.Delivery {
			return broker.Delivery{Topic: broker.TopicHeartbeats, Body: record.Value, Address: string(record.Key)}
		}))

		for _, fetchErr := range fetches.Errors() {
			if !errors.Is(fetchErr.Err, errBudgetSpent) {
				return topicError(topic, fetchErr.Err)
			}
		}
	}
}

// awaitTopic returns once the cluster shows the topic, or ctx has ended. It does not have it created.
func awaitTopic(ctx context.Context, client *kgo.Client, topic string) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}

	for ctx.Err() == nil {
		switch response, err := request.RequestWith(ctx, client); {
		case err != nil:
			// The consumer of results reports a cluster that does not answer.
			sleep.For(ctx, probeInterval)
		case len(response.Topics) == 1 && response.Topics[0].ErrorCode == 0:
			return
		default:
			sleep.For(ctx, heartbeatRetry)
		}
	}
}
