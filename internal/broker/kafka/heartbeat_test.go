package kafka_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dakik-dev/dakik/internal/dakiktest"
)

const heartbeats = "cinga.device.command.heartbeat"

func TestOnlyANewHeartbeatIsASignOfLife(t *testing.T) {
	c := startCluster(t)
	require.NoError(t, c.CreateTopic(heartbeats, 1, nil))
	c.produce(&kgo.Record{Topic: heartbeats, Key: []byte("at.gone")})

	server := dakiktest.Start(t, c.adapter())
	server.AddDevice("gone", "at.gone")
	server.AddDevice("alive", "at.alive")
	serve(t, server.Replica.Brokers.Consume, c.broker())

	device := c.client()

	require.Eventually(t, func() bool {
		return device.ProduceSync(t.Context(), &kgo.Record{Topic: heartbeats, Key: []byte("at.alive")}).FirstErr() == nil &&
			!server.LastSeen("alive").IsZero()
	}, dakiktest.WaitTimeout, 20*time.Millisecond)
	require.Zero(t, server.LastSeen("gone"))
}

func TestRecordsAreKeyedByAddressOnAClusterThatForbidsHeartbeats(t *testing.T) {
	c := startCluster(t)
	require.NoError(t, c.CreateTopic(heartbeats, 1, nil))

	fault := c.Fault(kfake.Fault{Topic: heartbeats, Err: kerr.TopicAuthorizationFailed, Count: -1})

	server := dakiktest.StartLive(t, c.adapter())
	require.Eventually(t, func() bool { return fault.Hits() > 0 }, dakiktest.WaitTimeout, time.Millisecond)

	server.AddDevice("pump-1", "400000011D081B70")
	server.StopPump("pump-1")

	command := c.read(requested, 1)[0]
	require.Equal(t, "400000011D081B70", keyOf(command))
	require.Contains(t, string(command.Value), `"context":{"device_id":"400000011D081B70"}`)

	c.produce(&kgo.Record{Topic: acks, Value: command.Value})
	require.Equal(t, "400000011D081B70", keyOf(c.read(completed, 1)[0]))
	server.AwaitBroker("kafka", dakiktest.CaughtUp)
}
