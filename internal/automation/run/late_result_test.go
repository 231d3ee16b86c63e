package run_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
)

func TestWhatALateResultDoes(t *testing.T) {
	for name, test := range map[string]struct {
		run    *run.Run
		result *automationv1.Result
		effect automationv1.ResultEffect
		want   string
	}{
		"a success before the retry": {queued(timedOut), success(1), applied, "acked"},
		"a success after a failure":  {queued(awaitingRetry), success(1), applied, "acked"},
		"a success during the retry": {queued(timedOut, retried), success(1), applied, "sent"},
		"a success after the end":    {queued(timedOut, cancelled), success(1), noted, "CANCELLED"},
		"a failure after a timeout":  {queued(timedOut), failure(1, "JAMMED"), noted, "queued"},
		"a failure again":            {queued(awaitingRetry), failure(1, "JAMMED"), repeated, "queued"},
		"a timeout after a failure":  {queued(awaitingRetry), failure(1, "ACK_TIMEOUT"), repeated, "queued"},
		"a request not to retry":     {queued(timedOut), permanent(failure(1, "ACK_TIMEOUT")), applied, "ACK_TIMEOUT"},
		"an attempt never sent":      {queued(timedOut), success(2), automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT, "queued"},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, test.effect, take(test.run, test.result, six.Add(time.Minute)))
			require.Equal(t, test.want, state(test.run))
		})
	}
}

func TestALateSuccessOutweighsTheRetryInFlight(t *testing.T) {
	r, now := queued(timedOut, retried), six.Add(2*time.Minute)

	take(r, success(1), now)
	take(r, failure(2, "JAMMED"), now)
	require.Equal(t, run.Acked, r.Status)
}
