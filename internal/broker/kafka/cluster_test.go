package kafka_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/broker/kafka"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const (
	requested   = "cinga.automation.command.requested"
	completed   = "cinga.automation.job.completed"
	failed      = "cinga.automation.job.failed"
	acks        = "cinga.device.command.acked"
	failures    = "cinga.device.command.failed"
	deadLetters = "cinga.dlq.automation"

	group = "dakik-cinga"

	sent  = automationv1.RunStatus_RUN_STATUS_SENT
	acked = automationv1.RunStatus_RUN_STATUS_ACKED
)

// cluster is kfake behind a listener that can fail.
type cluster struct {
	*kfake.Cluster

	tb       testing.TB
	listener *faultyListener
}

func startCluster(tb testing.TB, missing ...string) *cluster {
	tb.Helper()

	c := &cluster{tb: tb, listener: &faultyListener{}}

	var err error

	c.Cluster, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.ListenFn(func(network, address string) (net.Listener, error) {
		c.listener.Listener, err = new(net.ListenConfig).Listen(tb.Context(), network, address)

		return c.listener, err
	}))
	require.NoError(tb, err)
	tb.Cleanup(c.Close)
	tb.Cleanup(c.listener.repair)

	for _, topic := range []string{requested, completed, failed, acks, failures, deadLetters} {
		require.NoError(tb, c.CreateTopic(topic, 3, nil))
	}

	for _, topic := range missing {
		require.NoError(tb, c.DeleteTopic(topic))
	}

	return c
}

func (c *cluster) broker() broker.Broker {
	adapter, err := kafka.New(kafka.Config{Seeds: c.ListenAddrs(), TopicPrefix: "cinga", Group: group, RunIDField: broker.DefaultRunIDField})
	require.NoError(c.tb, err)

	return adapter
}

func (c *cluster) adapter() dakiktest.Adjustment { return dakiktest.WithBrokers(c.broker()) }

// serve runs one of the leader's loops until it is stopped or the test ends.
func serve(tb testing.TB, loop func(context.Context, broker.Broker) error, adapter broker.Broker) (stop func()) {
	tb.Helper()

	var running sync.WaitGroup

	ctx, cancel := context.WithCancel(tb.Context())

	running.Go(func() { _ = loop(ctx, adapter) })
	tb.Cleanup(running.Wait)

	return cancel
}

func (c *cluster) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(c.ListenAddrs()...), kgo.DisableClientMetrics())...)
	require.NoError(c.tb, err)
	c.tb.Cleanup(client.Close)

	return client
}

func (c *cluster) produce(records ...*kgo.Record) {
	c.tb.Helper()

	client := c.client(kgo.ProducerBatchMaxBytes(4 << 20))
	require.NoError(c.tb, client.ProduceSync(c.tb.Context(), records...).FirstErr())
}

func (c *cluster) count(topic string) (records int) {
	for _, partition := range c.PartitionInfos(topic) {
		records += int(partition.HighWatermark)
	}

	return records
}

// read returns all that a topic holds, once that is at least so many records.
func (c *cluster) read(topic string, least int) (records []*kgo.Record) {
	c.tb.Helper()

	require.Eventually(c.tb, func() bool { return c.count(topic) >= least }, dakiktest.WaitTimeout, 5*time.Millisecond, topic)

	for client := c.client(kgo.ConsumeTopics(topic)); len(records) < c.count(topic); {
		fetches := client.PollFetches(c.tb.Context())
		require.NoError(c.tb, fetches.Err())

		records = append(records, fetches.Records()...)
	}

	return records
}

func (c *cluster) committed(topic string) (records int) {
	if info := c.GroupInfo(group); info != nil {
		for _, commit := range info.Commits[topic] {
			records += int(commit.Offset)
		}
	}

	return records
}

func keyOf(record *kgo.Record) string { return string(record.Key) }

func ackOf(run *automationv1.Run) *kgo.Record {
	return &kgo.Record{Topic: acks, Key: []byte(run.GetDeviceId()), Value: fmt.Appendf(nil,
		`{"event": "device.command.acked.v1", "context": {"device_id": %q}, "data": {"idempotency_key": %q}, "error": null}`,
		run.GetDeviceId(), run.GetIdempotencyKey())}
}

type envelope struct {
	Event string
	Meta  struct {
		TraceID string `json:"trace_id"`
	}
	Data struct {
		RunID int64 `json:"run_id"`
	}
	Error *struct{ Code, Message string }
}

func decodeEnvelope(t *testing.T, record *kgo.Record) (decoded envelope) {
	t.Helper()
	require.NoError(t, json.Unmarshal(record.Value, &decoded))

	return decoded
}
