package run

import (
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// A job's daily window: no attempt starts an activity that would run outside it. An occurrence that does not fit in when it
// falls due waits for the next opening, and its type's lateness counts from then. It expires when that opening has no more
// room for it. A trigger is meant for now, and does not wait.

// opening is the part of one day's window in which a run can start.
type opening struct{ from, until time.Time }

// firstOpening returns the first, from an instant on, that has room for the run. It reports false if none has.
func (r *Run) firstOpening(job *jobdef.Job, kind *command.Type, from time.Time) (opening, bool) {
	zone, err := schedule.LoadZone(job.Timezone)
	if err != nil {
		return opening{}, false
	}

	duration := kind.Duration(r.CommandPayload)

	// Beside today's, one may be too short because the clocks change.
	for range 3 {
		opens, closes := job.Window.Next(from, zone)
		until := closes.Add(schedule.AllowedDrift - duration)

		if opens.Before(until) && from.Before(until) {
			return opening{from: opens, until: until}, true
		}

		from = closes
	}

	return opening{}, false
}

// fitWindow confines a run that has had no attempt to its job's window, and returns since when it is free to go.
func (r *Run) fitWindow(job *jobdef.Job, kind *command.Type, dueAt, now time.Time) (freeAt time.Time) {
	if job.Window == "" || r.Safe {
		return dueAt
	}

	open, found := r.firstOpening(job, kind, dueAt)

	switch {
	case r.Origin == Manual && (!found || open.from.After(dueAt)):
		r.fail(CodeOutsideWindow, fmt.Sprintf("it would run outside its job's window, %s; send a single command to run it all the same", job.Window), now)
	case !found:
		r.fail(CodeExpired, fmt.Sprintf("its %s do not fit in its job's window, %s", kind.Duration(r.CommandPayload), job.Window), now)
	case open.from.After(dueAt):
		r.NextAttemptAt, r.Deadline, dueAt = &open.from, earliest(r.Deadline, &open.until), open.from
	default:
		r.Deadline = earliest(r.Deadline, &open.until)
	}

	return dueAt
}

// awaitsWindow reports whether the run was not free to go at an instant, since its window had yet to open.
func (r *Run) awaitsWindow(instant time.Time) bool {
	return r.Waiting() && r.Attempt == 0 && !r.Safe && r.awaitsRetry(instant) && (r.LimitWait == nil || !r.LimitWait.Postponed)
}

// applyWindowChange takes an open run's job as it is to be. A run that is inside the new window must end within it. One that is
// not waits for it, unless it has been tried.
func (r *Run) applyWindowChange(job *jobdef.Job, kind *command.Type, now time.Time) {
	if kind == nil || r.Safe || job.Window == "" && !r.awaitsWindow(now) {
		return
	}

	// One that follows a pump or a valve belongs to that one's opening.
	if r.standsAside(column.ForOtherStart) && r.LimitWait.Group.LimitID == 0 {
		return
	}

	if !r.awaitsWindow(now) {
		if open, found := r.firstOpening(job, kind, now); found && !open.from.After(now) {
			if r.WaitsForPlace() && r.Attempt == 0 {
				r.loosen(earliest(r.ownDeadline(job), &open.until), now)
			}

			r.tighten(&open.until, now)

			return
		}
	}

	if !r.Waiting() || r.Attempt > 0 {
		r.tighten(&now, now)

		return
	}

	r.LeaveLines(now)
	if r.NextAttemptAt = nil; r.LimitWait != nil {
		r.LimitWait.Postponed = false
	}

	r.setDeadlines(job, kind, now, now)
	r.touch(now)
}
