package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation"
)

func TestAJobFiresOnTimeAndItsResultIsOnTheRecord(t *testing.T) {
	f := newFixture(t)
	job := f.create()

	f.none(time.Minute - time.Microsecond)
	command := f.one(time.Microsecond)

	want := parse(t, &automationv1.Command{}, `"run_id": 1, "job_id": 1, "device_id": "pump", "address": "pump", "command_type": "PUMP_START",
		"command_payload": {"duration_sec": 120}, "trigger_type": "TRIGGER_TYPE_SCHEDULED", "attempt": 1,
		"scheduled_at": "2027-03-01T06:00:00Z", "idempotency_key": "1:2027-03-01T06:00:00Z", "expires_at": "2027-03-01T06:01:00Z"`)
	require.True(t, proto.Equal(want, command), command)
	f.requireStates(job, "sent")

	f.none(time.Second)
	f.ack(command)

	run := f.run(command.GetRunId())
	require.Equal(t, acked, run.GetStatus())
	require.Len(t, run.GetAttempts(), 1)
	require.Equal(t, automationv1.AttemptOutcome_ATTEMPT_OUTCOME_SUCCEEDED, run.GetAttempts()[0].GetOutcome())
	require.Equal(t, six.Add(time.Second), run.GetAttempts()[0].GetEndedAt().AsTime())

	job = f.job(job.GetId())
	require.Equal(t, six, job.GetLastRunAt().AsTime())
	require.Equal(t, six.Add(day), job.GetNextRunAt().AsTime())

	log := f.events()
	require.Len(t, log, 2)
	require.Equal(t, "automation.command.requested.v1", log[0].GetType())
	require.Equal(t, "automation.job.completed.v1", log[1].GetType())
	require.Len(t, run.GetTraceId(), 32)
	require.Equal(t, []string{run.GetTraceId(), run.GetTraceId()}, []string{log[0].GetTraceId(), log[1].GetTraceId()})
}

func TestDispatchSaysWhenToCallItAgain(t *testing.T) {
	f := newFixture(t)

	next := func() (times []time.Time) {
		for shard := range int16(automation.Shards) {
			instant, err := f.Replica.Automation.Dispatch(t.Context(), shard)
			require.NoError(t, err)

			if !instant.IsZero() {
				times = append(times, instant.UTC())
			}
		}

		return times
	}

	require.Empty(t, next())

	f.create()
	require.Equal(t, []time.Time{six}, next(), "the occurrence")

	command := f.one(time.Minute)
	require.Equal(t, []time.Time{six.Add(time.Minute)}, next(), "the timeout")

	f.none(time.Second)
	f.fail(command)
	f.none(0)
	require.Equal(t, []time.Time{six.Add(61 * time.Second)}, next(), "the retry")
}

func TestEachKindOfScheduleFiresInsideItsWindow(t *testing.T) {
	for name, test := range map[string]struct {
		schedule string
		minutes  []int
	}{
		"cron in a zone": {`"schedule_expr": "1,3 9 * * *", "timezone": "Europe/Istanbul"`, []int{1, 3}},
		"cron in a window": {
			everyMinute + `, "valid_from": "2027-03-01T06:02:00Z", "valid_to": "2027-03-01T06:04:00Z"`, []int{2, 3, 4},
		},
		"interval from creation": {`"schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "PT2M"`, []int{1, 3, 5}},
		"interval from valid_from": {
			`"schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "3m", "valid_from": "2027-03-01T06:02:00.5Z"`, []int{2, 5},
		},
		"once": {`"schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": "2027-03-01 09:04", "timezone": "Europe/Istanbul"`, []int{4}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.create(test.schedule)

			preview, err := f.Automation.PreviewSchedule(t.Context(), &automationv1.PreviewScheduleRequest{
				ScheduleType: job.GetScheduleType(), ScheduleExpr: job.GetScheduleExpr(), Timezone: job.GetTimezone(),
				ValidFrom: job.GetValidFrom(), ValidTo: job.GetValidTo(), Count: int32(len(test.minutes)),
			})
			require.NoError(t, err)

			var fired, previewed []int

			// Each pass is 4 s late, which must not shift the later occurrences.
			f.none(4 * time.Second)

			for range 7 {
				for _, command := range f.advance(time.Minute) {
					fired = append(fired, int(command.GetScheduledAt().AsTime().Sub(six).Seconds()))
					f.ack(command)
				}
			}

			for i, instant := range preview.GetTimes() {
				previewed = append(previewed, int(instant.AsTime().Sub(six).Seconds()))
				require.Equal(t, test.minutes[i]*60, previewed[i])
			}

			require.Len(t, fired, len(test.minutes))
			require.Equal(t, previewed, fired)
		})
	}
}

// copyRun inserts a copy of the only run, with some columns replaced.
func (f *fixture) copyRun(changes string) error {
	return f.exec(`INSERT INTO automation_job_runs
		SELECT (jsonb_populate_record(r, jsonb_build_object('id', 99) || $1::jsonb)).* FROM automation_job_runs r`, changes)
}

func TestTheDatabaseRefusesASecondRunForAKey(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.ack(f.one(time.Minute))

	require.ErrorContains(t, f.copyRun(`{}`), "automation_job_runs_one_per_key")
	require.ErrorContains(t, f.copyRun(`{"scheduled_at": "2027-03-01T07:00:00Z"}`), "automation_job_runs_key")
	require.NoError(t, f.copyRun(`{"scheduled_at": "2027-03-01T07:00:00Z", "idempotency_key": "1:2027-03-01T07:00:00Z"}`))
}

func TestTheDatabaseRefusesASecondCommandInFlight(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.one(time.Minute)

	const later = `"scheduled_at": "2027-03-01T07:00:00Z", "idempotency_key": "1:2027-03-01T07:00:00Z"`

	require.ErrorContains(t, f.copyRun(`{`+later+`}`), "automation_job_runs_device_lock")
	require.NoError(t, f.copyRun(`{"status": "queued", `+later+`}`))
}

func TestAManualRunNeverTakesAnOccurrencesKey(t *testing.T) {
	f := newFixture(t)
	job := f.create()

	f.Clock.Advance(time.Minute)

	first := f.trigger(job)
	require.Equal(t, "1:2027-03-01T06:00:00.000001Z", first.GetIdempotencyKey())
	require.Equal(t, "1:2027-03-01T06:00:00Z", f.runs(job)[0].GetIdempotencyKey())

	f.ack(f.one(0))
	f.ack(f.one(0))

	require.Equal(t, "1:2027-03-01T06:00:00.000002Z", f.trigger(job).GetIdempotencyKey())
	f.requireStates(job, "acked", "acked", "queued")
}

func TestADeviceGetsOneCommandAtATime(t *testing.T) {
	f := newFixture(t)
	f.create()
	second := f.create()
	elsewhere := f.create(`"device_id": "other"`)

	commands := f.advance(time.Minute)
	require.Len(t, commands, 2)
	f.requireStates(elsewhere, "sent")

	waiting := f.runs(second)[0]
	require.Equal(t, queued, waiting.GetStatus())
	require.Equal(t, automationv1.WaitReason_WAIT_REASON_DEVICE_BUSY, waiting.GetWaitReason())
	require.Equal(t, sent, f.run(waiting.GetBlockingRunId()).GetStatus())

	f.none(59 * time.Second)

	for _, command := range commands {
		f.ack(command)
	}

	require.Equal(t, automationv1.WaitReason_WAIT_REASON_DISPATCH, f.run(waiting.GetId()).GetWaitReason())
	require.Equal(t, waiting.GetId(), f.one(0).GetRunId())
}

func TestATimeoutFreesTheDevice(t *testing.T) {
	f := newFixture(t)
	f.create()
	second := f.create()

	f.one(time.Minute)
	require.Equal(t, second.GetId(), f.one(time.Minute).GetJobId())
}

func TestRunsGoManualFirstThenByPriorityThenByAge(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()

	newer := f.create(`"schedule_expr": "1 6 * * *", "priority": 50`)
	older := f.create(`"priority": 50`)
	last := f.create(`"priority": 51`)
	urgent := f.create(`"schedule_expr": "2 6 * * *", "priority": 0`)
	manual := f.create(`"enabled": false, "priority": 999`)

	f.none(3 * time.Minute)
	f.trigger(manual)
	f.ack(busy)

	for _, job := range []*automationv1.Job{manual, urgent, older, newer, last} {
		command := f.one(0)
		require.Equal(t, job.GetId(), command.GetJobId())
		f.ack(command)
	}
}

func TestPriorityAppliesAcrossBatches(t *testing.T) {
	f := newFixture(t)
	f.create()

	// More than a batch in each shard lies between the two jobs of "pump".
	const between = 10_000

	createMany(t, f.Server, between, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i)) })
	urgent := f.create(`"priority": 1`)

	require.Len(t, f.advance(time.Minute), between+1)
	f.requireStates(urgent, "sent")
}

func TestAFreedDeviceWaitsForWhatIsDueAtTheSameInstant(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()
	f.create(`"schedule_expr": "30 59 5 * * *"`)
	urgent := f.create(`"priority": 1`)

	f.none(30 * time.Second)
	f.Clock.Advance(30 * time.Second)
	f.ack(busy)

	require.Equal(t, urgent.GetId(), f.one(0).GetJobId())
}

func TestABadRowStallsNoOtherDevice(t *testing.T) {
	f := newFixture(t)
	createMany(t, f.Server, 40, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i)) })
	require.NoError(t, f.exec(`UPDATE automation_jobs SET labels = '[]' WHERE device_id = 'd7'`))

	f.Clock.Advance(time.Minute)

	var failures []error

	for shard := range int16(automation.Shards) {
		if _, err := f.Replica.Automation.Dispatch(t.Context(), shard); err != nil {
			failures = append(failures, err)
		}
	}

	require.Len(t, failures, 1)
	require.ErrorContains(t, failures[0], "device d7 is set aside")
	require.Len(t, f.advance(0), 39)

	require.NoError(t, f.exec(`UPDATE automation_jobs SET labels = '{}'`))
	require.Equal(t, "d7", f.one(10*time.Second).GetDeviceId())
}

func TestAJobThatCannotBeReadFailsOnTheRecord(t *testing.T) {
	f := newFixture(t)
	zone, kind, sound := f.create(), f.create(), f.create(stop)
	require.NoError(t, f.exec(`UPDATE automation_jobs SET timezone = 'Mars/Olympus' WHERE id = $1`, zone.GetId()))
	require.NoError(t, f.exec(`UPDATE automation_jobs SET command_type = 'GONE' WHERE id = $1`, kind.GetId()))

	require.Equal(t, sound.GetId(), f.one(time.Minute).GetJobId())
	f.requireStates(kind, "INVALID_JOB")
	f.requireStates(zone, "INVALID_JOB")
	require.Contains(t, f.runs(zone)[0].GetErrorMessage(), "Mars/Olympus")

	require.Equal(t, six.Add(day), f.change(zone, `"timezone": "UTC"`).GetNextRunAt().AsTime())
}
