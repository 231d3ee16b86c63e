package run

import (
	"cmp"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
)

const (
	maxCodeLength    = 64
	maxMessageLength = 2000
)

// reservedCodes are those that a device may not use, or its failure would pass for one of Dakik's own.
var reservedCodes = []string{CodeCancelled, CodeOnHold, CodeSuperseded, CodeExpired, CodeMissed, CodeInvalidJob, CodeRestored, CodeRetired, CodeOutsideWindow}

// TakeResult takes in the result of an attempt of one of the device's runs, which may be late or repeated.
func (d *Device) TakeResult(r *Run, result *automationv1.Result, types jobdef.CommandTypes, now time.Time) automationv1.ResultEffect {
	answer := answerOf(result.GetError(), now)

	effect := r.takeAnswer(result.GetAttempt(), answer, result.GetError().GetPermanent())
	d.track(r, types, now)

	if r.takeOutput(result.GetAttempt(), answer.Outcome, result.GetOutput(), now) {
		d.noteUsage(r, types)

		if effect == automationv1.ResultEffect_RESULT_EFFECT_REPEATED {
			effect = automationv1.ResultEffect_RESULT_EFFECT_NOTED
		}
	}

	// A result that is delivered again is no sign of life, and a gateway that reports a timeout has not heard from the device.
	news := effect == automationv1.ResultEffect_RESULT_EFFECT_APPLIED || effect == automationv1.ResultEffect_RESULT_EFFECT_NOTED
	if news && answer.Outcome != column.TimedOut {
		d.LastSeenAt, d.Changed = &now, true
	}

	return effect
}

func (r *Run) takeAnswer(attempt int32, answer column.Answer, permanent bool) automationv1.ResultEffect {
	// Only a refusal makes a hold give up. A safe command can do no harm twice.
	permanent = permanent && (!r.fromHold() || answer.Outcome == column.Failed)
	index := int(attempt - 1 - r.SkippedAttempts())

	switch {
	case r.InFlight() && attempt == r.Attempt:
		r.endAttempt(answer, permanent)

		return automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	case index >= len(r.Attempts):
		return automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT
	case index < 0 && answer.Outcome != column.Succeeded:
		return automationv1.ResultEffect_RESULT_EFFECT_REPEATED
	default:
		// The success of an attempt that is no longer on record is noted on the oldest that is.
		return r.takeLateResult(&r.Attempts[max(0, index)], answer, permanent)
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
