package automation_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const stopsAll = `"all": true, "command_type": "PUMP_STOP", "ack_timeout": "86400s", `

// period gives a start and an end, each some time after six.
func period(from, until time.Duration) string {
	return fmt.Sprintf(`"starts_at": %q, "until": %q`, six.Add(from).Format(time.RFC3339Nano), six.Add(until).Format(time.RFC3339Nano))
}

func (f *fixture) listedHolds() []*automationv1.Hold {
	f.t.Helper()

	listed, err := f.Automation.ListHolds(f.t.Context(), &automationv1.ListHoldsRequest{})
	require.NoError(f.t, err)

	return listed.GetHolds()
}

// shownHolds returns those that GetDevice and GetJob name.
func (f *fixture) shownHolds(job *automationv1.Job) (ofDevice []int64, ofJob int64) {
	f.t.Helper()

	device, err := f.Device.GetDevice(f.t.Context(), &automationv1.GetDeviceRequest{Id: job.GetDeviceId()})
	require.NoError(f.t, err)

	found, err := f.Automation.GetJob(f.t.Context(), &automationv1.GetJobRequest{Id: job.GetId()})
	require.NoError(f.t, err)

	return device.GetDevice().GetHoldIds(), found.GetHoldId()
}

func TestAHoldCoversFromItsStartUntilItsEnd(t *testing.T) {
	f := newFixture(t)
	job := f.create(everyMinute)
	created := f.hold(stopsAll + period(time.Minute, 3*time.Minute))
	require.True(t, created.GetHold().GetUpcoming())
	require.False(t, created.GetHold().GetActive())
	require.Len(t, f.listedHolds(), 1)

	f.ack(f.one(time.Minute))
	f.none(time.Minute - time.Microsecond)

	ofDevice, ofJob := f.shownHolds(job)
	require.Empty(t, ofDevice)
	require.Zero(t, ofJob)

	// No leader has started it yet.
	f.Clock.Advance(time.Microsecond)
	require.Equal(t, "ON_HOLD", state(f.send(start)))

	ofDevice, ofJob = f.shownHolds(job)
	require.Equal(t, []int64{created.GetHold().GetId()}, ofDevice)
	require.Equal(t, created.GetHold().GetId(), ofJob)
	require.True(t, f.listedHolds()[0].GetActive())
	require.False(t, f.listedHolds()[0].GetUpcoming())

	command := f.one(0)
	require.Equal(t, "PUMP_STOP", command.GetCommandType())
	f.ack(command)

	f.none(time.Minute)
	require.Equal(t, "PUMP_START", f.one(time.Minute).GetCommandType())
	f.requireStates(job, "acked", "ON_HOLD", "ON_HOLD", "sent")
}

func TestTheLeaderWakesForAHoldsStart(t *testing.T) {
	f := newFixture(t)
	f.hold(`"all": true, ` + period(time.Hour, day))

	next, err := f.Replica.Automation.Dispatch(t.Context(), 0)
	require.NoError(t, err)
	require.WithinDuration(t, six.Add(time.Hour), next, 0)
}

func TestAHoldsStartEndsTheRetriesThatWait(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.hold(`"all": true, ` + period(time.Minute, day))

	f.fail(f.one(time.Minute))
	f.none(time.Minute)
	f.requireStates(job, "ON_HOLD")
}

func TestAHoldStartsOnceThoughEveryShardTries(t *testing.T) {
	f := newFixture(t)
	for i := range 12 {
		f.create(fmt.Sprintf(`"device_id": "d%d"`, i))
	}

	f.hold(stopsAll + `"stop": true, ` + period(0, day))
	f.Clock.Advance(time.Minute)

	var loops sync.WaitGroup

	failures := make([]error, automation.Shards)
	for shard := range int16(automation.Shards) {
		loops.Go(func() { _, failures[shard] = f.Replica.Automation.Dispatch(t.Context(), shard) })
	}

	loops.Wait()
	require.Equal(t, make([]error, automation.Shards), failures)
	require.Equal(t, 1, f.count("automation_pending_stops"))

	commands := f.advance(0)
	require.Len(t, commands, 12)

	for _, command := range commands {
		require.Equal(t, "PUMP_STOP", command.GetCommandType())
	}
}

func TestAHoldReachesTheDevicesThatItTouchesAtItsStart(t *testing.T) {
	f := newFixture(t)
	f.create(`"device_id": "moved", "enabled": false`)
	f.create(`"device_id": "added", "enabled": false`)
	f.label("moved", `{"canal": "east"}`)
	f.hold(`"labels": {"canal": "east"}, "command_type": "PUMP_STOP", ` + period(0, day))

	f.label("moved", `{"canal": "west"}`)
	f.label("added", `{"canal": "east"}`)
	f.none(0)
	f.ack(f.one(time.Minute))
	require.Equal(t, "added", f.runs(nil)[0].GetDeviceId())

	f.label("moved", `{"canal": "east"}`)
	require.Equal(t, "moved", f.one(0).GetDeviceId())
}

func TestAnOutageOverAHoldsStart(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.hold(stopsAll + period(time.Minute, time.Hour))

	require.Equal(t, "PUMP_STOP", f.one(10*time.Minute).GetCommandType())
	f.requireStates(job, "ON_HOLD")
}

func TestAnOutageOverAWholeHoldHoldsItsOccurrencesAndSendsNoStop(t *testing.T) {
	f := newFixture(t)
	before := f.create(`"device_id": "before"`)
	within := f.create(`"device_id": "within", "schedule_expr": "1 6 * * *"`)
	after := f.create(`"device_id": "after", "schedule_expr": "5 6 * * *"`)
	f.hold(stopsAll + `"stop": true, ` + period(time.Minute, 5*time.Minute))

	require.ElementsMatch(t, []string{"before", "after"}, devicesOf(f.advance(10*time.Minute)))
	f.requireStates(before, "sent")
	f.requireStates(within, "ON_HOLD")
	f.requireStates(after, "sent")
	require.Zero(t, f.count("automation_pending_stops"))
}

func TestAHoldThatIsReleasedBeforeItsStartDoesNothing(t *testing.T) {
	f := newFixture(t)
	f.create()

	created := f.hold(stopsAll + period(0, day))
	require.NoError(t, f.release(created))
	require.Error(t, f.release(created))
	require.Empty(t, f.listedHolds())
	require.Equal(t, "PUMP_START", f.one(time.Minute).GetCommandType())
	require.Len(t, f.runs(nil), 1)
}

func TestADeviceThatFailsAtAHoldsStartKeepsNoOtherBack(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"bad", "covered", "free"} {
		f.create(fmt.Sprintf(`"device_id": %q`, id))
	}

	f.hold(`"device_ids": ["bad", "covered"], "command_type": "PUMP_STOP", ` + period(0, day))
	require.NoError(t, f.exec(`ALTER TABLE automation_job_runs ADD CONSTRAINT broken CHECK (device_id <> 'bad')`))
	f.Clock.Advance(time.Minute)

	for shard := range int16(automation.Shards) {
		for range 3 {
			if _, err := f.Replica.Automation.Dispatch(t.Context(), shard); err != nil {
				require.ErrorContains(t, err, "device bad is set aside")
			}
		}
	}

	require.ElementsMatch(t, []string{"covered", "free"}, devicesOf(f.advance(0)))
	require.NoError(t, f.exec(`ALTER TABLE automation_job_runs DROP CONSTRAINT broken`))
	require.Equal(t, "PUMP_STOP", f.one(10*time.Second).GetCommandType())
}

func TestAHoldThatAWrongClockHasStartedStartsAgainInTime(t *testing.T) {
	f := newFixture(t)
	f.create(`"enabled": false`)
	f.hold(stopsAll + period(2*day, 3*day))
	f.hold(stopsAll + period(10*day, 11*day))

	f.Jump(10*day + time.Hour)
	f.ack(f.one(0))
	f.Jump(-10*day - time.Hour)
	f.none(0)

	for _, hold := range f.listedHolds() {
		require.True(t, hold.GetUpcoming())
	}

	f.ack(f.one(2*day + time.Minute))
	f.ack(f.one(8 * day))
}

func TestAHoldStaysInForceWhenTheClockIsPutBackBeforeItsStart(t *testing.T) {
	f := newFixture(t)
	f.hold(`"all": true, ` + period(0, day))
	f.none(time.Hour)

	f.Jump(-day)
	require.Equal(t, "ON_HOLD", state(f.send(start)))
}

func TestAHoldsPeriodIsChecked(t *testing.T) {
	f := newFixture(t)

	for _, fields := range []string{period(day, day), period(day, time.Hour), period(-2*day, -day)} {
		_, err := f.tryHold(`"all": true, ` + fields)
		requireAPIError(t, err, connect.CodeInvalidArgument, "hold.until")
	}

	lasting := func(from string) (*automationv1.CreateHoldResponse, error) {
		return f.Automation.CreateHold(t.Context(), &automationv1.CreateHoldRequest{
			Hold: parse(t, &automationv1.Hold{}, `"all": true, "reason": "rain", "starts_at": "`+from+`"`), Duration: durationpb.New(day),
		})
	}

	created, err := lasting("2030-05-01T00:00:00Z")
	require.NoError(t, err)
	require.Equal(t, time.Date(2030, time.May, 2, 0, 0, 0, 0, time.UTC), created.GetHold().GetUntil().AsTime())

	for _, from := range []string{"2020-05-01T00:00:00Z", "9999-12-31T12:00:00Z"} {
		_, err = lasting(from)
		requireAPIError(t, err, connect.CodeInvalidArgument, "duration")
	}

	require.True(t, f.hold(`"all": true, `+period(-day, day)).GetHold().GetActive())
}

func TestUpcomingHoldsNeedNotCrowdOutThoseInForce(t *testing.T) {
	f := newFixture(t)
	inForce := f.hold(`"all": true`)
	f.hold(`"all": true, ` + period(day, 2*day))

	listed, err := f.Automation.ListHolds(t.Context(), &automationv1.ListHoldsRequest{PageSize: 1, ExcludeUpcoming: true})
	require.NoError(t, err)
	require.Equal(t, inForce.GetHold().GetId(), listed.GetHolds()[0].GetId())
	require.Empty(t, listed.GetNextPageToken())
}

func TestALimitedCallerSeesAnUpcomingHoldAndCannotSlipOutOfIt(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"labels": {"crop": "peach"}`)
	f.create(`"device_id": "other"`)
	f.label("pump", `{"farm": "north"}`)

	mine := f.hold(`"labels": {"crop": "peach"}, ` + period(day, 2*day))
	f.hold(`"device_ids": ["other"], ` + period(day, 2*day))

	farmer := f.Dial(f.NewScopedKey("farmer", map[string]string{"farm": "north"}, apiv1.Role_ROLE_OPERATOR).GetSecret()).Automation

	listed, err := farmer.ListHolds(t.Context(), &automationv1.ListHoldsRequest{})
	require.NoError(t, err)
	require.Len(t, listed.GetHolds(), 1)
	require.Equal(t, mine.GetHold().GetId(), listed.GetHolds()[0].GetId())

	_, err = farmer.UpdateJob(t.Context(), &automationv1.UpdateJobRequest{
		Job: &automationv1.Job{Id: job.GetId()}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"labels"}},
	})
	require.ErrorContains(t, err, "somebody else's hold")
}

func TestUpcomingHoldsAreNotReadByPasses(t *testing.T) {
	const holds, commands = 300, 50

	f := newFixture(t)
	f.mustImport(calendarOf(fmt.Sprintf("DTSTART:%s RRULE:FREQ=DAILY;COUNT=%d", dateIn(2), holds)), `"all": true`)

	for range commands {
		f.send(start)
		f.ack(f.one(0))
	}

	require.Less(t, postgrestest.RowsRead(t, f.DatabaseURL, "automation_holds", "automation_hold_selectors"), holds*commands/5)
}
