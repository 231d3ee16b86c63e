package run_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
)

func TestWhatFollowsAnAttempt(t *testing.T) {
	neverRetryDry := func(r *run.Run) { r.Retry.NonRetryableCodes = []string{"DRY"} }

	for name, test := range map[string]struct {
		run     *run.Run
		result  *automationv1.Result
		want    string
		unknown bool
	}{
		"a success":               {run: queued(inFlight), result: success(1), want: "acked"},
		"a failure":               {run: queued(neverRetryDry, inFlight), result: failure(1, "JAMMED"), want: "queued"},
		"a permanent failure":     {run: queued(inFlight), result: permanent(failure(1, "JAMMED")), want: "JAMMED"},
		"a non-retryable code":    {run: queued(neverRetryDry, inFlight), result: failure(1, "DRY"), want: "DRY"},
		"the last retry":          {run: queued(awaitingRetry, retried), result: failure(2, "DRY"), want: "DRY"},
		"one that was unanswered": {run: queued(timedOut, retried), result: failure(2, "DRY"), want: "DRY", unknown: true},
		"a cancelled run":         {run: queued(inFlight, cancelled), result: failure(1, "JAMMED"), want: "CANCELLED"},
		"a code of Dakik's own":   {run: queued(inFlight), result: permanent(failure(1, "ON_HOLD")), want: "DEVICE_ON_HOLD"},
		"no code":                 {run: queued(inFlight), result: permanent(failure(1, "")), want: "DEVICE_ERROR"},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, applied, take(test.run, test.result, six.Add(time.Second)))
			require.Equal(t, test.want, state(test.run))
			require.Equal(t, test.unknown, test.run.OutcomeUnknown)
		})
	}
}

func TestATimeoutsRetryCountsFromWhenItIsNoticed(t *testing.T) {
	r, noticed := queued(inFlight), six.Add(5*time.Minute)
	deviceWith(r).EndOverdue(builtIn(), noticed)

	require.Equal(t, run.Queued, r.Status)
	require.Equal(t, run.CodeAckTimeout, r.ErrorCode)
	require.Equal(t, noticed.Add(time.Minute), *r.NextAttemptAt)
	require.Equal(t, r.NextAttemptAt, r.WakeAt)
}
