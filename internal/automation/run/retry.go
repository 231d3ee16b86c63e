package run

import (
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/column"
)

// Rule 4: retry. A failure is retried after each of the job's delays, unless it is permanent or its code is
// non-retryable. No answer in time is the retryable error ACK_TIMEOUT. A retry is the same run: it keeps its key and
// its rank, and leaves the device free while it waits. A hold's command has rules of its own (hold_command.go).

// endAttempt frees the device, and ends the run or queues it for a retry.
func (r *Run) endAttempt(answer column.Answer, permanent bool) {
	now := answer.At
	r.Attempts = append(r.Attempts, column.Attempt{SentAt: r.SentAt.UTC(), Answer: answer})
	r.learnt = new(r.Attempts[len(r.Attempts)-1])

	delay, retries := r.Retry.Delay(int(r.Attempt), answer.Code)
	if r.fromHold() {
		delay, retries = r.repeatDelay(now), true
	}

	switch {
	case r.hasSucceeded():
		r.ack(now)
	case r.stopping():
		r.fail(r.ErrorCode, r.ErrorMessage, now)
	case permanent || !retries:
		r.fail(answer.Code, answer.Message, now)
	default:
		if earlier := len(r.Attempts) - 2; earlier < 0 || r.Attempts[earlier].Answer.Code != answer.Code {
			r.newFailure = &r.learnt.Answer
		}

		r.Status, r.Trigger = Queued, Retry
		r.ErrorCode, r.ErrorMessage = answer.Code, answer.Message
		r.NextAttemptAt = new(now.Add(delay).Truncate(time.Microsecond))
		r.WakeAt = earliest(r.NextAttemptAt, r.SendBy)
		r.touch(now)
	}

	if r.fromHold() {
		r.dropOldAttempts()
	}
}

// timeOut counts the retry's delay from now, not from the deadline. After an outage, that leaves the gateway time
// to report what it could not.
func (r *Run) timeOut(deadline, now time.Time) {
	message := fmt.Sprintf("no result came within %s", deadline.Sub(*r.SentAt))

	r.endAttempt(column.Answer{At: now, Outcome: column.TimedOut, Code: CodeAckTimeout, Message: message}, false)
}

func (r *Run) awaitsRetry(now time.Time) bool {
	return r.NextAttemptAt != nil && r.NextAttemptAt.After(now)
}
