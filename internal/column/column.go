// Package column holds the values that entities keep as JSON. Their keys are stored data: add to them, but never
// rename one.
package column

import (
	"encoding/json"
	"slices"
	"time"
)

// Retry says what follows a failed attempt.
type Retry struct {
	Delays            []time.Duration `json:"delays_ns,omitempty"`
	NonRetryableCodes []string        `json:"non_retryable_codes,omitempty"`
}

// Delay says how long to wait after that attempt has failed with that code, or that no retry follows.
func (r Retry) Delay(attempt int, code string) (time.Duration, bool) {
	if attempt > len(r.Delays) || slices.Contains(r.NonRetryableCodes, code) {
		return 0, false
	}

	return r.Delays[attempt-1], true
}

// Outcome is how an attempt ended.
type Outcome string

// The outcomes of an attempt.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	TimedOut  Outcome = "timed_out"
)

// Answer is what came back for an attempt, or that nothing did.
type Answer struct {
	At      time.Time `json:"at"`
	Outcome Outcome   `json:"outcome"`
	Code    string    `json:"code,omitempty"`
	Message string    `json:"message,omitempty"`
	// Output is a JSON object with what the device measured.
	Output json.RawMessage `json:"output,omitempty"`
}

// Attempt is one sending of a command that has been answered or has timed out.
type Attempt struct {
	// Skipped counts the earlier attempts that are no longer on record. It is set on the first that is.
	Skipped int32     `json:"skipped,omitempty"`
	SentAt  time.Time `json:"sent_at"`
	Answer  Answer    `json:"answer"`
	// Late came after the attempt had ended.
	Late *Answer `json:"late,omitempty"`
}
