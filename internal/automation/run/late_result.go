package run

import (
	"cmp"
	"slices"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/column"
)

// Rule 5: a late success counts. It ends a run that waits for a retry. If a later attempt is in flight, the run keeps
// the device until that attempt ends, and then ends as acked. After a run has ended, a result is only noted on its
// attempt. Repeated results, and failures of earlier attempts, change nothing but the output.

// takeLateResult takes in the answer to an attempt that has ended.
func (r *Run) takeLateResult(ended *column.Attempt, answer column.Answer, permanent bool) automationv1.ResultEffect {
	known := finalOutcome(*ended)

	// A receiver gives up on a device at the same deadline as Dakik, so its request not to retry usually comes late.
	if permanent && answer.Outcome == column.TimedOut && known == column.TimedOut && r.stop(answer.Code, answer.Message, answer.At) {
		return automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	}

	// Knowledge only grows: from no answer to a failure, and from either to a success.
	if known == answer.Outcome || known == column.Succeeded || answer.Outcome == column.TimedOut {
		return automationv1.ResultEffect_RESULT_EFFECT_REPEATED
	}

	ended.Late = &answer
	r.learnt = new(*ended)
	r.touch(answer.At)

	if answer.Outcome != column.Succeeded || !r.Open() {
		return automationv1.ResultEffect_RESULT_EFFECT_NOTED
	}

	// If an attempt is in flight, endAttempt will find this success.
	if r.Waiting() {
		r.ack(answer.At)
	}

	return automationv1.ResultEffect_RESULT_EFFECT_APPLIED
}

func (r *Run) hasSucceeded() bool {
	return r.hasAttemptThat(column.Succeeded)
}

func (r *Run) hasAttemptThat(outcome column.Outcome) bool {
	return slices.ContainsFunc(r.Attempts, func(attempt column.Attempt) bool { return finalOutcome(attempt) == outcome })
}

// finalOutcome is what is known of an attempt, counting a late result.
func finalOutcome(attempt column.Attempt) column.Outcome {
	return cmp.Or(attempt.Late, &attempt.Answer).Outcome
}
