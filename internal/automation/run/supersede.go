package run

import (
	"fmt"
	"time"
)

// Rule 6: an older command never undoes a newer one. Sending a command ends the waiting runs that its type supersedes
// or stops, if they were due earlier, or at the same instant and have been tried. Which types and payloads those are is part of
// the command type's schema.

// Supersede ends the waiting runs that would undo the one just sent. A hold in force keeps its commands.
func (d *Device) Supersede(sent *Run, rules Rules, now time.Time) {
	kind := rules.Types[sent.CommandType]
	if kind == nil {
		return
	}

	d.ExpireStartsBefore(sent, rules.Types, now)

	for _, r := range d.Runs {
		if !r.Waiting() || !r.olderThan(sent) || r.fromHold() && rules.Holds.InForce(r.HoldID, now) {
			continue
		}

		if kind.Supersedes(sent.CommandPayload, rules.Types[r.CommandType], r.CommandPayload) ||
			rules.Types.Stops(sent.CommandType, sent.CommandPayload, r.CommandType, r.CommandPayload) {
			r.fail(CodeSuperseded, fmt.Sprintf("a newer %s, of job %d, was sent", sent.CommandType, sent.JobID), now)
		}
	}
}

// olderThan leaves a run that is due at the same instant its first turn, as when one watering ends and the next begins.
func (r *Run) olderThan(sent *Run) bool {
	return r.ScheduledAt.Before(sent.ScheduledAt) || r.ScheduledAt.Equal(sent.ScheduledAt) && r.Attempt > 0
}

// newerThan returns the instant for a manual run. That is now, unless the clock is behind a run that the device has
// open: a stop must count as newer than the start that it follows.
func newerThan(latest *time.Time, now time.Time) time.Time {
	if latest != nil && !latest.Before(now) {
		return latest.Add(time.Microsecond)
	}

	return now
}
