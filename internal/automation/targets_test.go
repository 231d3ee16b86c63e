package automation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func (f *fixture) targets() *automationv1.Targets {
	f.t.Helper()

	status, err := f.Admin.GetStatus(f.t.Context(), &adminv1.GetStatusRequest{})
	require.NoError(f.t, err)

	return status.GetTargets()
}

func TestTheFourTargetsAreMeasured(t *testing.T) {
	f := newFixture(t)
	require.Nil(t, f.targets().SuccessRate)
	require.Nil(t, f.targets().GetDriftMax())

	f.create(`"device_id": "north-field"`)
	f.create(`"device_id": "north-field", "retry": {}`)
	f.create(`"device_id": "held"`)
	f.hold(`"device_ids": ["held"]`)

	// The leader is 2 s late. The second command waits 30 s for its device, which is no latency, and 100 ms more.
	first := f.one(time.Minute + 2*time.Second)
	f.awaitDeliveries(1)
	f.none(30 * time.Second)
	f.ack(first)
	f.fail(f.one(100 * time.Millisecond))
	f.awaitDeliveries(2)

	metrics := f.Metrics()
	for _, line := range []string{
		`dakik_run_drift_seconds_sum 6`, `dakik_run_drift_seconds_count 3`, `dakik_dispatch_latency_seconds_sum 2.1`,
		`dakik_runs_ended_total{outcome="acked"} 1`, `dakik_runs_ended_total{outcome="faulted"} 1`,
		`dakik_runs_ended_total{outcome="withdrawn"} 1`, `dakik_duplicate_occurrences_total 0`,
	} {
		require.Contains(t, metrics, line+"\n")
	}

	require.NotContains(t, metrics, "north-field")

	require.NoError(t, f.Replica.Automation.FlushRollups(t.Context()))

	other := &fixture{Server: f.StartReplica(), t: t}

	require.EventuallyWithT(t, func(t *assert.CollectT) {
		targets := other.targets()
		assert.InDelta(t, 0.5, targets.GetSuccessRate(), 0)
		assert.EqualValues(t, 1, targets.GetRunsWithdrawn())
		assert.InDelta(t, 2.1, targets.GetDriftMax().AsDuration().Seconds(), 0.1)
		assert.InDelta(t, 2.1, targets.GetDispatchLatencyP95().AsDuration().Seconds(), 0.1)
	}, time.Minute, 10*time.Millisecond)

	f.Clock.Advance(day)
	require.Zero(t, f.targets().GetRunsAcked())
}

func TestRunsAndDriftAreChartedByTheHourAndByTheMinute(t *testing.T) {
	f := newFixture(t)
	f.create(`"device_id": "north-field", "retry": {}`)

	// The leader is 2 s late at 06:00, and the device answers at 06:01.
	command := f.one(time.Minute + 2*time.Second)
	f.Clock.Advance(time.Minute)
	f.ack(command)

	busy := func(periods []*automationv1.Period) (lines []string) {
		for _, period := range periods {
			if period.GetRunsAcked() > 0 || period.GetDriftMax() != nil {
				lines = append(lines, fmt.Sprintf("%s acked %d drift %s", period.GetStart().AsTime().Format("15:04"),
					period.GetRunsAcked(), period.GetDriftP95().AsDuration().Round(time.Second)))
			}
		}

		return lines
	}

	targets := f.targets()
	require.Len(t, targets.GetHours(), 24)
	require.Len(t, targets.GetMinutes(), 60)
	require.Equal(t, []string{"06:00 acked 1 drift 2s"}, busy(targets.GetHours()[23:]))
	require.Equal(t, []string{"06:00 acked 0 drift 2s", "06:01 acked 1 drift 0s"}, busy(targets.GetMinutes()[58:]))

	f.Clock.Advance(59 * time.Minute)
	require.Equal(t, []string{"06:01 acked 1 drift 0s"}, busy(f.targets().GetMinutes()))

	// Minutes that no chart shows go as new ones come, and their hour stays.
	f.create(`"device_id": "south-field", "schedule_expr": "0 8 * * *"`)
	f.one(time.Hour)
	require.Equal(t, []string{"06:00 acked 1 drift 2s", "08:00 acked 0 drift 2s"}, busy(f.targets().GetHours()))

	var oldMinutes int

	require.NoError(t, postgrestest.Connect(t, f.DatabaseURL).QueryRow(t.Context(),
		"SELECT count(*) FROM automation_tallies WHERE minutes = 1 AND start < $1", f.Clock.Now().Add(-time.Hour)).Scan(&oldMinutes))
	require.Zero(t, oldMinutes)
}

// awaitDeliveries waits for the server to notice what the gateway has already received.
func (f *fixture) awaitDeliveries(count int) {
	f.t.Helper()

	require.Eventually(f.t, func() bool {
		return strings.Contains(f.Metrics(), fmt.Sprintf("dakik_dispatch_latency_seconds_count %d\n", count))
	}, time.Minute, time.Millisecond)
}
