package kafka_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

func TestAnOutputThatFollowsItsAcknowledgementCountsOnce(t *testing.T) {
	c := startCluster(t, acks)
	require.NoError(t, c.CreateTopic(acks, 1, nil))

	server := dakiktest.StartLive(t, c.adapter())
	run := server.AwaitRun(server.StartPump("pump-1").GetId(), sent)

	litres := func() *kgo.Record {
		return &kgo.Record{Topic: acks, Key: []byte("pump-1"), Value: fmt.Appendf(nil, `{"run_id": %d, "output": {"litres": 1200}}`, run.GetId())}
	}

	c.produce(ackOf(run), litres(), litres(), ackOf(run))
	c.awaitCommitted(4)

	used, err := server.Automation.GetUsage(t.Context(), &automationv1.GetUsageRequest{From: run.GetScheduledAt()})
	require.NoError(t, err)
	require.Equal(t, map[string]float64{"litres": 1200}, used.GetTotals()[0].GetOutputs())
}
