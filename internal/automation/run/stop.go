package run

import (
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

const writeOffMessage = "the database was restored from a backup, and this may have been sent since that was taken"

// Cancel ends a waiting run, and stops the retries of one in flight. It reports whether that changed anything.
func (r *Run) Cancel(reason string, now time.Time) bool {
	return r.stop(CodeCancelled, reason, now)
}

// ApplyJobChange takes the run's job as it is to be. It stops the run if the job's labels put it on hold, or if the
// job is disabled and the run is not manual. It reports whether it did.
func (rules Rules) ApplyJobChange(r *Run, job *jobdef.Job, whyDisabled string, now time.Time) bool {
	return rules.ApplyHolds(r, job.Labels, now) || !job.Enabled && r.Origin == Scheduled && r.Cancel(whyDisabled, now)
}

// WriteOff ends a run that was open in a backup. Its outcome is unknown, unless an attempt is known to have succeeded.
func (r *Run) WriteOff(now time.Time) {
	if r.stop(CodeRestored, writeOffMessage, now); r.InFlight() {
		r.timeOut(now)
	}

	r.OutcomeUnknown = r.Status == Failed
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
