package automation_test

import (
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	applied  = automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	noted    = automationv1.ResultEffect_RESULT_EFFECT_NOTED
	repeated = automationv1.ResultEffect_RESULT_EFFECT_REPEATED
	unknown  = automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT
)

func TestRetriesWaitOneFiveAndFifteenMinutes(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	first := f.one(time.Minute)
	command := first

	for i, delay := range []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute} {
		f.fail(command)

		waiting := f.run(first.GetRunId())
		require.Equal(t, queued, waiting.GetStatus())
		require.Equal(t, automationv1.WaitReason_WAIT_REASON_RETRY_DELAY, waiting.GetWaitReason())
		require.Equal(t, f.Clock.Now().Add(delay), waiting.GetNextAttemptAt().AsTime())
		require.Empty(t, f.endings(first.GetRunId()))

		f.none(delay - time.Millisecond)
		command = f.one(time.Millisecond)

		require.EqualValues(t, i+2, command.GetAttempt())
		require.Equal(t, first.GetIdempotencyKey(), command.GetIdempotencyKey())
		require.Equal(t, automationv1.TriggerType_TRIGGER_TYPE_RETRY, command.GetTriggerType())
	}

	f.fail(command)
	f.none(time.Hour)
	f.requireStates(job, "LOW_PRESSURE")

	run := f.run(first.GetRunId())
	require.Equal(t, automationv1.TriggerType_TRIGGER_TYPE_SCHEDULED, run.GetOrigin())
	require.Len(t, run.GetAttempts(), 4)
	require.False(t, run.GetOutcomeUnknown())

	endings := f.endings(run.GetId())
	require.Len(t, endings, 1)
	require.Equal(t, "automation.job.failed.v1", endings[0].GetType())
	require.Equal(t, "not primed", endings[0].GetJobFailed().GetErrorMessage())
}

func TestARetryFreesTheDeviceAndKeepsItsRank(t *testing.T) {
	f := newFixture(t)
	manual := f.send(restart)
	f.fail(f.one(0))

	f.create(`"schedule_expr": "30 59 5 * * *"`)
	f.create(`"priority": 1`)

	meanwhile := f.one(30 * time.Second)
	f.none(30 * time.Second)
	f.ack(meanwhile)

	require.Equal(t, manual.GetId(), f.one(0).GetRunId())
}

func TestWhatIsNotRetried(t *testing.T) {
	for name, test := range map[string]struct {
		policy  string
		failure *automationv1.CommandError
		want    string
	}{
		"a permanent error":    {``, &automationv1.CommandError{Code: "BURNT", Permanent: true}, "BURNT"},
		"a non-retryable code": {`"retry": {"non_retryable_codes": ["DRY"]}`, &automationv1.CommandError{Code: "DRY"}, "DRY"},
		"but not other codes":  {`"retry": {"non_retryable_codes": ["DRY"]}`, &automationv1.CommandError{Code: "WET"}, "queued"},
		"an empty policy":      {`"retry": {}`, &automationv1.CommandError{}, "DEVICE_ERROR"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.create(test.policy)

			f.report(f.one(time.Minute), test.failure)
			f.requireStates(job, test.want)
		})
	}
}

func TestNoAnswerIsRetriedAndLeavesTheOutcomeUnknown(t *testing.T) {
	f := newFixture(t)
	f.create(`"ack_timeout": "10s", "retry": {"delays": ["5s"]}`)
	first := f.one(time.Minute)

	f.none(10 * time.Second)
	require.Equal(t, "ACK_TIMEOUT", f.run(first.GetRunId()).GetErrorCode())

	f.fail(f.one(5 * time.Second))

	run := f.run(first.GetRunId())
	require.Equal(t, "LOW_PRESSURE", state(run))
	require.True(t, run.GetOutcomeUnknown())
	require.True(t, f.endings(run.GetId())[0].GetJobFailed().GetOutcomeUnknown())
}

func TestAGatewayCanSayThatItDoesNotKnow(t *testing.T) {
	f := newFixture(t)
	f.create(`"retry": {"non_retryable_codes": ["ACK_TIMEOUT"]}`)
	command := f.one(time.Minute)

	f.report(command, &automationv1.CommandError{Code: "ACK_TIMEOUT"})

	f.requireState(command.GetRunId(), "ACK_TIMEOUT")
	require.True(t, f.run(command.GetRunId()).GetOutcomeUnknown())
}

func TestALateSuccessEndsARunThatAwaitsItsRetry(t *testing.T) {
	f := newFixture(t)
	f.create()
	command := f.one(time.Minute)
	f.none(time.Minute)

	require.Equal(t, applied, f.ack(command))
	f.none(time.Hour)

	run := f.run(command.GetRunId())
	require.Equal(t, acked, run.GetStatus())
	require.Empty(t, run.GetErrorCode())
	require.Equal(t, automationv1.AttemptOutcome_ATTEMPT_OUTCOME_TIMED_OUT, run.GetAttempts()[0].GetOutcome())
	require.Equal(t, automationv1.AttemptOutcome_ATTEMPT_OUTCOME_SUCCEEDED, run.GetAttempts()[0].GetLateResult().GetOutcome())
}

func TestALateSuccessLeavesTheLockWithTheAttemptInFlight(t *testing.T) {
	for name, end := range map[string]func(*fixture, *automationv1.Command){
		"which succeeds":  func(f *fixture, second *automationv1.Command) { f.ack(second) },
		"which fails":     func(f *fixture, second *automationv1.Command) { f.fail(second) },
		"which times out": func(f *fixture, _ *automationv1.Command) { f.Clock.Advance(time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.create()
			first := f.one(time.Minute)
			f.none(time.Minute)
			second := f.one(time.Minute)
			behind := f.send(restart)

			require.Equal(t, applied, f.ack(first))
			f.none(0)
			f.requireState(first.GetRunId(), "sent")

			end(f, second)

			require.Equal(t, behind.GetId(), f.one(0).GetRunId())
			f.requireState(first.GetRunId(), "acked")
			require.Len(t, f.endings(first.GetRunId()), 1)
		})
	}
}

func TestAResultAfterTheEndIsOnlyNoted(t *testing.T) {
	f := newFixture(t)
	f.create(`"retry": {}`)
	command := f.one(time.Minute)
	f.none(time.Minute)

	require.Equal(t, noted, f.ack(command))

	run := f.run(command.GetRunId())
	require.Equal(t, "ACK_TIMEOUT", state(run))
	require.True(t, run.GetOutcomeUnknown())
	require.Equal(t, automationv1.AttemptOutcome_ATTEMPT_OUTCOME_SUCCEEDED, run.GetAttempts()[0].GetLateResult().GetOutcome())
	require.Len(t, f.endings(run.GetId()), 1)
}

func TestRepeatsAndOldFailuresAreHarmless(t *testing.T) {
	f := newFixture(t)
	f.create()
	first := f.one(time.Minute)

	require.Equal(t, applied, f.fail(first))
	require.Equal(t, repeated, f.fail(first))

	second := f.one(time.Minute)
	f.none(time.Minute)
	third := f.one(5 * time.Minute)

	require.Equal(t, repeated, f.fail(first))
	require.Equal(t, noted, f.report(second, &automationv1.CommandError{Permanent: true}))
	f.requireState(first.GetRunId(), "sent")

	require.Equal(t, applied, f.ack(third))
	require.Equal(t, repeated, f.ack(third))
	require.Equal(t, repeated, f.fail(third))

	f.requireState(first.GetRunId(), "acked")
	require.Len(t, f.endings(first.GetRunId()), 1)
}

func TestAResultThatFitsNoAttemptBlocksNoOther(t *testing.T) {
	f := newFixture(t)
	f.create()
	unsent := f.create()
	command := f.one(time.Minute)

	response, err := f.Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{
		{RunId: 404, Attempt: 1},
		{RunId: f.runs(unsent)[0].GetId(), Attempt: 1},
		{RunId: command.GetRunId(), Attempt: 2},
		{RunId: command.GetRunId(), Attempt: 1},
		{RunId: command.GetRunId(), Attempt: 1},
	}})
	require.NoError(t, err)
	require.Equal(t, []automationv1.ResultEffect{unknown, unknown, unknown, applied, repeated}, response.GetEffects())
	f.requireStates(nil, "acked", "queued")
}

func TestADevicesErrorIsTidiedAndNeverRefused(t *testing.T) {
	f := newFixture(t)

	for code, want := range map[string]string{
		"A\x00B": "A\uFFFDB", strings.Repeat("Ş", 70): strings.Repeat("Ş", 64), "CANCELLED": "DEVICE_CANCELLED",
	} {
		run := f.send(restart)
		f.report(f.one(0), &automationv1.CommandError{Code: code, Message: "\x00" + strings.Repeat("ğ", 3000), Permanent: true})

		run = f.run(run.GetId())
		require.Equal(t, want, run.GetErrorCode())
		require.Equal(t, "\uFFFD"+strings.Repeat("ğ", 1999), run.GetErrorMessage())
	}
}

func TestCancelRun(t *testing.T) {
	f := newFixture(t)

	cancel := func(id int64) (*automationv1.Run, error) {
		response, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: id})

		return response.GetRun(), err
	}

	busy := f.occupy()
	doomed, behind := f.send(restart), f.send(restart)

	run, err := cancel(doomed.GetId())
	require.NoError(t, err)
	require.Equal(t, "CANCELLED", state(run))

	run, err = cancel(busy.GetRunId())
	require.NoError(t, err)
	require.True(t, run.GetStopping())

	f.none(time.Second)
	f.fail(busy)
	f.requireState(busy.GetRunId(), "CANCELLED")

	last := f.one(0)
	require.Equal(t, behind.GetId(), last.GetRunId())

	_, err = cancel(last.GetRunId())
	require.NoError(t, err)
	f.ack(last)
	f.requireState(last.GetRunId(), "acked")

	_, err = cancel(last.GetRunId())
	requireAPIError(t, err, connect.CodeFailedPrecondition, "")

	_, err = cancel(404)
	requireAPIError(t, err, connect.CodeNotFound, "")
}

func TestALateRequestNotToRetryIsFollowed(t *testing.T) {
	f := newFixture(t)
	mayHaveActed := &automationv1.CommandError{Code: "ACK_TIMEOUT", Permanent: true}

	f.send(restart)
	waiting := f.one(0)
	f.none(time.Minute)
	f.report(waiting, mayHaveActed)
	f.none(time.Minute)
	f.requireState(waiting.GetRunId(), "ACK_TIMEOUT")
	require.True(t, f.run(waiting.GetRunId()).GetOutcomeUnknown())

	f.send(restart)
	first := f.one(0)
	f.none(time.Minute)
	second := f.one(time.Minute)
	f.report(first, mayHaveActed)
	f.fail(second)
	f.none(5 * time.Minute)
	f.requireState(first.GetRunId(), "ACK_TIMEOUT")
}
