package automation

import (
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent/jobrun"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/column"
)

var defaultDelays = []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute}

// endAttempt frees the device, and ends the run or queues it for a retry.
func (r *run) endAttempt(answer column.Answer, permanent bool) {
	now := answer.At
	r.Attempts = append(r.Attempts, column.Attempt{SentAt: r.SentAt.UTC(), Answer: answer})

	delay, retries := r.Retry.Delay(int(r.Attempt), answer.Code)

	switch {
	case r.hasAttemptThat(column.Succeeded):
		r.ack(now)
	case r.stopping():
		r.fail(r.ErrorCode, r.ErrorMessage, now)
	case permanent || !retries:
		r.fail(answer.Code, answer.Message, now)
	default:
		r.Status, r.TriggerType = jobrun.StatusQueued, jobrun.TriggerTypeRetry
		r.ErrorCode, r.ErrorMessage = answer.Code, answer.Message
		r.NextAttemptAt = new(now.Add(delay).Truncate(time.Microsecond))
		r.WakeAt = earliest(r.NextAttemptAt, r.SendBy)
		r.touch(now)
	}
}

// timeOut counts the retry's delay from now, not from the deadline. After an outage, that leaves the gateway time
// to report what it could not.
func (r *run) timeOut(now time.Time) {
	message := fmt.Sprintf("no result came within %s", r.AckTimeout)

	r.endAttempt(column.Answer{At: now, Outcome: column.TimedOut, Code: codeAckTimeout, Message: message}, false)
}

// answer takes in the result of one of the run's attempts, which may be late or repeated.
func (r *run) answer(attempt int32, answer column.Answer, permanent bool) automationv1.ResultEffect {
	if r.inFlight() && attempt == r.Attempt {
		r.endAttempt(answer, permanent)

		return automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	}

	if int(attempt) > len(r.Attempts) {
		return automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT
	}

	ended := &r.Attempts[attempt-1]

	// A receiver gives up on a device at the same deadline as we do, so its plea not to retry usually comes late.
	if permanent && answer.Outcome == column.TimedOut && lastWord(*ended) == column.TimedOut && r.stop(answer.Code, answer.Message, answer.At) {
		return automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	}

	// Knowledge only grows: from no answer to a failure, and from either to a success.
	if known := lastWord(*ended); known == answer.Outcome || known == column.Succeeded || answer.Outcome == column.TimedOut {
		return automationv1.ResultEffect_RESULT_EFFECT_REPEATED
	}

	ended.Late = &answer
	r.touch(answer.At)

	if answer.Outcome != column.Succeeded || !r.open() {
		return automationv1.ResultEffect_RESULT_EFFECT_NOTED
	}

	// A later attempt that is in flight keeps the device until it ends, and endAttempt then finds this success.
	if r.waiting() {
		r.ack(answer.At)
	}

	return automationv1.ResultEffect_RESULT_EFFECT_APPLIED
}
