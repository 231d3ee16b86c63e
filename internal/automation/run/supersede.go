package run

import (
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

// Rule 6: an older command never undoes a newer one. Sending a command ends the waiting runs that its type supersedes,
// if they were due earlier, or at the same instant and have been tried. Which types and payloads those are is part of
// the command type's schema.

// Supersede ends the waiting runs that would undo the one just sent.
func (d *Device) Supersede(sent *Run, types jobdef.CommandTypes, now time.Time) {
	kind := types[sent.CommandType]
	if kind == nil {
		return
	}

	for _, r := range d.Runs {
		if r.Waiting() && r.olderThan(sent) && kind.Supersedes(sent.CommandPayload, types[r.CommandType], r.CommandPayload) {
			r.fail(CodeSuperseded, fmt.Sprintf("a newer %s, of job %d, was sent", sent.CommandType, sent.JobID), now)
		}
	}
}

// SupersededTypes returns the command types whose runs Supersede may end when this one is sent.
func (r *Run) SupersededTypes(types jobdef.CommandTypes) []string {
	if kind := types[r.CommandType]; kind != nil {
		return kind.Superseded
	}

	return nil
}

// olderThan leaves a run that is due at the same instant its first turn: its job's priority put it second on purpose.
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
