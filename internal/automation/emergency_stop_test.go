package automation_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/postgres"
)

func TestAnEmergencyStopDoesNotQueueBehindSlowChanges(t *testing.T) {
	b := newBreakpoint(t)

	// Behind this trigger a change takes as long as a large batch, and takes no lock that a stop needs.
	require.NoError(t, b.exec(`
		CREATE FUNCTION slow_insert() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN new; END $$;
		CREATE TRIGGER slow_insert BEFORE INSERT ON automation_jobs FOR EACH ROW WHEN (NOT new.one_off) EXECUTE FUNCTION slow_insert()`))

	slow := parse(t, &automationv1.CreateJobRequest{},
		`"job": {"device_id": "valve", "schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "1h", `+restart+`}`)

	var changes errgroup.Group

	for range 20 {
		changes.Go(func() error {
			_, err := b.Automation.CreateJob(t.Context(), slow)

			return err
		})
	}

	b.awaitWaiters(3)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	// The panel's dialog asks for these first.
	_, err := b.Automation.ListCommandTypes(ctx, &automationv1.ListCommandTypesRequest{})
	require.NoError(t, err)

	_, err = b.Automation.SendCommand(ctx, &automationv1.SendCommandRequest{DeviceId: "pump", CommandType: "PUMP_STOP"})
	require.NoError(t, err)

	_, err = b.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{Reason: "flood", DeviceIds: []string{"pump"}}})
	require.NoError(t, err)

	// The fixture dispatches without a fence, and so would wait for a turn, which the leader does not.
	leading := postgres.WithFence(ctx, func(*pgx.Batch) {})

	for shard := range int16(automation.Shards) {
		_, err = b.Replica.Automation.Dispatch(leading, shard)
		require.NoError(t, err)
	}

	require.Equal(t, "PUMP_STOP", b.receive(b.gateway, 1)[0].GetCommandType())

	b.resume()
	require.NoError(t, changes.Wait())
}
