package automation_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestAnEmergencyStopDoesNotQueueBehindSlowChanges(t *testing.T) {
	b := newBreakpoint(t)

	b.create(`"device_id": "valve"`, atNoon)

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

// slowDown makes some writes wait at the breakpoint.
func (b breakpoint) slowDown(event, table, condition string) {
	b.t.Helper()
	require.NoError(b.t, b.exec(fmt.Sprintf(`
		CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN new; END $$;
		CREATE TRIGGER slow BEFORE %s ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION slow()`, event, table, condition)))
}

func TestAChangeOfCommandTypeDelaysNoStop(t *testing.T) {
	b := newBreakpoint(t)
	b.create(atNoon)
	b.slowDown("INSERT", "automation_command_types", "true")

	var change errgroup.Group

	change.Go(func() error { return b.put(doseSource(500, "")) })
	b.awaitWaiters(1)

	b.send(stop)
	b.ack(b.one(0))
	b.hold(emergency)
	require.Equal(t, "PUMP_STOP", b.one(0).GetCommandType())

	_, err := b.Automation.PutCommandType(t.Context(), &automationv1.PutCommandTypeRequest{Source: doseSource(400, ""), ValidateOnly: true})
	require.NoError(t, err, "a dry run takes no lock")

	b.resume()
	require.NoError(t, change.Wait())
}

func TestAHoldIsMadeEvenIfItsCallerHangsUp(t *testing.T) {
	b := newBreakpoint(t)
	b.create(atNoon)
	b.slowDown("INSERT", "automation_holds", "true")

	ctx, hangUp := context.WithCancel(t.Context())

	var call errgroup.Group

	call.Go(func() error {
		_, err := b.Replica.Automation.CreateHold(audit.WithActor(ctx, audit.Actor{ID: "key:1", Name: "operator"}),
			parse(t, &automationv1.CreateHoldRequest{}, `"hold": {"reason": "flood", `+emergency+`}`))

		return err
	})

	b.awaitWaiters(1)
	hangUp()
	b.resume()

	require.NoError(t, call.Wait())
	require.Equal(t, "PUMP_STOP", b.one(0).GetCommandType())
}

func TestLongWorkOnTheShardsGivesWayToAHold(t *testing.T) {
	b := newBreakpoint(t)
	b.create(atNoon)

	var (
		hold   errgroup.Group
		chunks int
	)

	work := func(each func()) error {
		return store.ShardTx(t.Context(), postgrestest.Open(t, b.DatabaseURL), store.AllShards(), func(tx *postgres.Tx) error {
			return store.InChunks(t.Context(), tx, make([]int, 3*store.BatchSize), func([]int) error {
				chunks++
				each()

				return nil
			})
		})
	}

	require.NoError(t, work(func() {}))
	require.Equal(t, 3, chunks)

	require.ErrorIs(t, work(func() {
		hold.Go(func() error {
			_, err := b.tryHold(emergency)

			return err
		})
		b.awaitWaiters(1)
	}), store.ErrImporting)
	require.Equal(t, 4, chunks)
	require.NoError(t, hold.Wait())
}

func TestAJobThatIsCreatedDuringAStopOnItsLabelBringsItsDeviceUnderIt(t *testing.T) {
	b := newBreakpoint(t)
	b.create(atNoon)
	b.slowDown("INSERT", "automation_holds", "true")

	var calls errgroup.Group

	calls.Go(func() error {
		_, err := b.tryHold(`"labels": {"well": "w07"}, "command_type": "PUMP_STOP", "allow_empty": true`)

		return err
	})
	b.awaitWaiters(1)

	labelled := &automationv1.CreateJobRequest{Job: jobWith(t, `"labels": {"well": "w07"}`, atNoon)}

	calls.Go(func() error {
		_, err := b.Automation.CreateJob(t.Context(), labelled)

		return err
	})
	b.awaitWaiters(2)

	b.resume()
	require.NoError(t, calls.Wait())
	require.Equal(t, "PUMP_STOP", b.one(0).GetCommandType())
}
