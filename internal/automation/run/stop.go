package run

import (
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

const (
	retiredMessage  = "the device is retired"
	writeOffMessage = "the database went back in time, and this may have been sent in the time that it lost"
)

// Cancel ends a waiting run, and stops the retries of one in flight. It reports whether that changed anything.
func (r *Run) Cancel(reason string, now time.Time) bool {
	return r.stop(CodeCancelled, reason, now)
}

// Retire is Cancel for a run whose device is retired. A hold's command waits instead, in case the device returns.
func (r *Run) Retire(now time.Time) {
	if !r.fromHold() {
		r.stop(CodeRetired, retiredMessage, now)
	}
}

// ApplyJobChange takes an open run's job as it is to be. Disabling it cancels an unsafe scheduled run, and an earlier
// valid_to or another window brings an unsafe run's expiry forward. A safe run goes on, or the pump that it is to stop would stay on.
func (r *Run) ApplyJobChange(job *jobdef.Job, types jobdef.CommandTypes, now time.Time) {
	r.tighten(r.validityEnd(job), now)
	r.applyWindowChange(job, types[r.CommandType], now)

	if !job.Enabled && !r.Safe && r.Origin == Scheduled {
		r.Cancel("the job was disabled", now)
	}
}

// ApplyJobDeletion cancels an unsafe run, manual or not.
func (r *Run) ApplyJobDeletion(now time.Time) {
	if !r.Safe {
		r.Cancel("the job was deleted", now)
	}
}

// SetSafe is for an open run whose command type has changed. One that is no longer safe may be on hold.
func (d *Device) SetSafe(r *Run, safe bool, source Source, holds Holds, now time.Time) {
	r.LeaveLines(now)

	// The hold that it named would otherwise count as its sender, or as having stopped it.
	r.Safe, r.HoldID = safe, 0
	r.touch(now)

	d.ApplyHolds(r, source, holds, now)
}

// WriteOff ends a run that was open in a backup. Its outcome is unknown, unless an attempt is known to have succeeded.
// A hold's command goes on, since it can do no harm twice. WriteOff reports whether it ended the run.
func (d *Device) WriteOff(r *Run, types jobdef.CommandTypes, now time.Time) bool {
	if r.fromHold() {
		return false
	}

	if r.stop(CodeRestored, writeOffMessage, now); r.InFlight() {
		r.timeOut(r.AckDeadline(), now)
		d.track(r, types, now)
	}

	if r.OutcomeUnknown = r.Status == Failed; r.OutcomeUnknown {
		d.mayHaveStarted(r, types, now)
	}

	return true
}

// mayHaveStarted counts as on whatever a run that is written off would have switched on, at any time up to now.
func (d *Device) mayHaveStarted(r *Run, types jobdef.CommandTypes, now time.Time) {
	if types.StartsActivity(r.CommandType) && !d.Retired {
		d.Activities, d.Changed = merge(d.stored(types, now), r.activity(r.ScheduledAt, now, types), types), true
		d.noteUsage(r, types)
	}
}

// stop ends a waiting run, and makes an attempt in flight the last. It reports whether that changed anything.
func (r *Run) stop(code, message string, now time.Time) bool {
	switch {
	case r.Waiting():
		r.fail(code, message, now)
	case r.InFlight() && !r.stopping():
		r.ErrorCode, r.ErrorMessage = code, message
		r.touch(now)
	default:
		return false
	}

	return true
}

// stopping reports whether the attempt in flight is to be the last.
func (r *Run) stopping() bool {
	return r.InFlight() && r.ErrorCode != ""
}
