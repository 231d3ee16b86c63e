package automation_test

import (
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const halfPastSix = `"schedule_expr": "30 6 * * *"`

func (f *fixture) remove(job *automationv1.Job) {
	f.t.Helper()

	_, err := f.Automation.DeleteJob(f.t.Context(), &automationv1.DeleteJobRequest{Id: job.GetId()})
	require.NoError(f.t, err)
}

func TestAStopGoesBeforeSixManualCommands(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()

	for range 6 {
		f.send(restart)
	}

	f.none(0)
	urgent := f.send(stop)

	f.ack(busy)
	require.Equal(t, urgent.GetId(), f.one(0).GetRunId())
}

func TestOneWateringEndsBeforeTheNextBeginsAtTheSameInstant(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.create(stop)

	for _, want := range []string{"PUMP_STOP", "PUMP_START"} {
		command := f.one(time.Minute)
		require.Equal(t, want, command.GetCommandType())
		f.ack(command)
	}

	f.requireOn("PUMP_START")
}

func TestAStartIsLostOnceItsScheduledStopIsDue(t *testing.T) {
	const late = 35 * time.Minute

	for name, delay := range map[string]func(*fixture){
		"after an outage": func(f *fixture) { f.Clock.Advance(late) },
		"behind a busy device": func(f *fixture) {
			busy := f.occupy()
			f.none(time.Minute)
			f.none(late)
			f.ack(busy)
		},
		"awaiting a retry": func(f *fixture) {
			f.fail(f.one(time.Minute))
			f.Clock.Advance(late)
		},
	} {
		for _, priority := range []string{`"priority": 100`, `"priority": 1`} {
			t.Run(name+", "+priority, func(t *testing.T) {
				f := newFixture(t)
				watering := f.create(startForAnHour, priority)
				f.create(stop, halfPastSix)

				delay(f)

				command := f.one(0)
				require.Equal(t, "PUMP_STOP", command.GetCommandType())
				f.ack(command)
				f.none(time.Hour)
				f.requireStates(watering, "EXPIRED")

				faults, err := f.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{FaultsOnly: true})
				require.NoError(t, err)
				require.Len(t, faults.GetRuns(), 1)
			})
		}
	}
}

func TestAGatewayThatReturnsAfterTheStopIsDueGetsNoStart(t *testing.T) {
	f := newFixture(t)
	f.create(startForAnHour, `"ack_timeout": "3000s"`)
	f.create(stop, halfPastSix)

	inFlight := f.one(time.Minute)
	f.none(30 * time.Minute)

	wanted, err := f.Replica.Automation.WantedAttempts(t.Context(), []int64{inFlight.GetRunId()})
	require.NoError(t, err)
	require.Empty(t, wanted)
}

func TestTheStopOfAnotherValveLosesNoWatering(t *testing.T) {
	f := newFixture(t)
	f.create(openValve(1))
	f.create(closeValve(2), halfPastSix)

	f.ack(f.one(35 * time.Minute))
	require.Equal(t, "VALVE_OPEN 1", briefCommand(f.one(0)))
}

func TestNoUnsafeAttemptLeavesAfterItsJobsWindow(t *testing.T) {
	const window = `"valid_to": "2027-03-01T06:00:30Z"`

	t.Run("a retry", func(t *testing.T) {
		f := newFixture(t)
		job := f.create(window)

		command := f.one(time.Minute)
		require.Equal(t, six.Add(35*time.Second), command.GetExpiresAt().AsTime())

		f.fail(command)
		f.none(time.Minute)
		f.requireStates(job, "EXPIRED")

		f.trigger(job)
		require.Equal(t, "PUMP_START", f.one(0).GetCommandType(), "whoever triggers it afterwards means it")
	})

	t.Run("a window that is cut short", func(t *testing.T) {
		f := newFixture(t)
		job := f.create(`"schedule_expr": "0,20 0 6 * * *"`)

		f.fail(f.one(time.Minute))
		f.change(job, window)
		f.ack(f.one(20 * time.Second))
		f.none(15 * time.Second)
		f.requireStates(job, "EXPIRED", "acked")
	})

	t.Run("but a safe one does", func(t *testing.T) {
		f := newFixture(t)
		f.create(stop, window)

		f.fail(f.one(time.Minute))
		require.EqualValues(t, 2, f.one(time.Minute).GetAttempt())
	})
}

func TestWhatDisablingAndDeletingCancel(t *testing.T) {
	disable := func(f *fixture, job *automationv1.Job) { f.change(job, `"enabled": false`) }
	remove := func(f *fixture, job *automationv1.Job) {
		f.remove(job)

		_, err := f.Automation.TriggerJob(f.t.Context(), &automationv1.TriggerJobRequest{Id: job.GetId()})
		requireAPIError(f.t, err, connect.CodeNotFound, "")
		require.Empty(f.t, f.names(``))
	}

	for name, test := range map[string]struct {
		command string
		end     func(*fixture, *automationv1.Job)
		// The runs are one in flight, a scheduled one, a manual one, and one that is only due.
		want []string
	}{
		"disabling a start": {start, disable, []string{"CANCELLED", "CANCELLED", "acked", "CANCELLED"}},
		"deleting a start":  {start, remove, []string{"CANCELLED", "CANCELLED", "CANCELLED", "CANCELLED"}},
		"disabling a stop":  {stop, disable, []string{"acked", "acked", "acked", "acked"}},
		"deleting a stop":   {stop, remove, []string{"acked", "acked", "acked", "acked"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.create(test.command, everyMinute, keepAll, longTimeouts)
			inFlight := f.one(time.Minute)
			f.none(time.Minute)
			f.trigger(job)
			f.Clock.Advance(time.Minute)

			test.end(f, job)
			f.requireState(inFlight.GetRunId(), "sent")
			f.fail(inFlight)

			for commands := f.advance(time.Minute); len(commands) > 0; commands = f.advance(time.Minute) {
				f.ack(commands[0])
			}

			f.none(time.Hour)
			f.requireStates(job, test.want...)
		})
	}
}

func TestAJobGoesOnOnceItsScheduleCanBeReadAgain(t *testing.T) {
	f := newFixture(t)
	job := f.create()

	require.NoError(t, f.exec(`UPDATE automation_jobs SET timezone = 'Mars/Olympus'`))
	f.none(time.Minute)
	f.none(time.Hour)

	require.NoError(t, f.exec(`UPDATE automation_jobs SET timezone = 'UTC'`))
	f.none(time.Hour)

	require.Equal(t, six.Add(day), f.one(22*time.Hour).GetScheduledAt().AsTime())
	f.requireStates(job, "INVALID_JOB", "sent")
}
