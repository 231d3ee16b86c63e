package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestWhoeverChangesARunWaitsForItsShard(t *testing.T) {
	f := newFixture(t)
	job, inFlight := f.create(), f.occupy()
	ctx, shard := t.Context(), store.ShardOf("pump")

	f.Clock.Advance(time.Minute)

	holder := postgrestest.Connect(t, f.DatabaseURL)
	outcome := func(_ any, err error) error { return err }

	for _, change := range []func() error{
		func() error { return outcome(f.Replica.Automation.Dispatch(ctx, shard)) },
		func() error {
			return outcome(f.Automation.TriggerJob(ctx, &automationv1.TriggerJobRequest{Id: job.GetId()}))
		},
		func() error {
			return outcome(f.Automation.CancelRun(ctx, &automationv1.CancelRunRequest{Id: inFlight.GetRunId()}))
		},
		func() error {
			return outcome(f.Gateway.ReportResults(ctx,
				&automationv1.ReportResultsRequest{Results: []*automationv1.Result{{RunId: inFlight.GetRunId(), Attempt: 1}}}))
		},
		func() error {
			return outcome(f.Automation.SendCommand(ctx, &automationv1.SendCommandRequest{DeviceId: "pump", CommandType: "RESTART"}))
		},
		func() error {
			return outcome(f.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{All: true, Reason: "rain"}}))
		},
		func() error {
			return outcome(f.Automation.DeleteJob(ctx, &automationv1.DeleteJobRequest{Id: job.GetId()}))
		},
	} {
		_, err := holder.Exec(ctx, "SELECT pg_advisory_lock('automation_job_runs'::regclass::int, $1)", shard)
		require.NoError(t, err)

		changed := make(chan error, 1)

		go func() { changed <- change() }()

		for waits := false; !waits; {
			require.Empty(t, changed, "it did not wait")
			require.NoError(t, holder.QueryRow(ctx, `SELECT count(*) > 0 FROM pg_locks
				WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`).Scan(&waits))
		}

		_, err = holder.Exec(ctx, "SELECT pg_advisory_unlock_all()")
		require.NoError(t, err)
		require.NoError(t, <-changed)
	}
}

func TestAFreedDeviceWakesItsShard(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()
	f.send(stop)
	f.none(0)

	listener := postgrestest.Connect(t, f.DatabaseURL)

	_, err := listener.Exec(t.Context(), "LISTEN dakik")
	require.NoError(t, err)

	f.ack(busy)
	require.NoError(t, f.exec("NOTIFY dakik, 'the end'"))

	var topics []string

	for len(topics) == 0 || topics[len(topics)-1] != "the end" {
		notification, err := listener.WaitForNotification(t.Context())
		require.NoError(t, err)

		topics = append(topics, notification.Payload)
	}

	require.Contains(t, topics, automation.Topic(store.ShardOf("pump")))
}
