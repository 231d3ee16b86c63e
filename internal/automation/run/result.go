package run

import (
	"cmp"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/column"
)

const (
	maxCodeLength    = 64
	maxMessageLength = 2000
)

// reservedCodes are those that a device may not use, or its failure would pass for one of Dakik's own.
var reservedCodes = []string{CodeCancelled, CodeOnHold, CodeSuperseded, CodeExpired, CodeMissed, CodeInvalidJob, CodeRestored}

// TakeResult takes in the result of one of the run's attempts, which may be late or repeated.
func (r *Run) TakeResult(result *automationv1.Result, now time.Time) automationv1.ResultEffect {
	attempt, answer, permanent := result.GetAttempt(), answerOf(result.GetError(), now), result.GetError().GetPermanent()

	switch {
	case r.InFlight() && attempt == r.Attempt:
		r.endAttempt(answer, permanent)

		return automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	case int(attempt) > len(r.Attempts):
		return automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT
	default:
		return r.takeLateResult(&r.Attempts[attempt-1], answer, permanent)
	}
}

// answerOf tidies a device's error, and never rejects it: a result that is lost gets its command sent again.
func answerOf(failure *automationv1.CommandError, now time.Time) column.Answer {
	if failure == nil {
		return column.Answer{At: now, Outcome: column.Succeeded}
	}

	answer := column.Answer{
		At:      now,
		Outcome: column.Failed,
		Code:    cmp.Or(storable.Truncate(failure.GetCode(), maxCodeLength), "DEVICE_ERROR"),
		Message: storable.Truncate(failure.GetMessage(), maxMessageLength),
	}

	if answer.Code == CodeAckTimeout {
		answer.Outcome = column.TimedOut
	} else if slices.Contains(reservedCodes, answer.Code) {
		answer.Code = "DEVICE_" + answer.Code
	}

	return answer
}
