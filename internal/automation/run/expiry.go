package run

import (
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Rule 7: stale commands expire. No attempt is sent after scheduled_at plus max_lateness. No unsafe one is sent after
// its job's valid_to, or once the scheduled stop that ends it is due.

// setDeadlines is for a run that has had no attempt. A job without a limit on lateness has its type's.
func (r *Run) setDeadlines(job *jobdef.Job, kind *command.Type, dueAt, now time.Time) {
	r.Deadline = r.ownDeadline(job)
	freeAt := r.fitWindow(job, kind, dueAt, now)

	if r.SendBy = r.Deadline; job.MaxLateness == nil {
		r.SendBy = earliest(r.Deadline, schedule.Deadline(freeAt, kind.MaxLateness))
	}

	if r.Waiting() {
		r.WakeAt = earliest(r.NextAttemptAt, r.SendBy)
	}
}

// ownDeadline is nil if the job sets none, leaving its window aside.
func (r *Run) ownDeadline(job *jobdef.Job) *time.Time {
	if job.MaxLateness == nil {
		return r.validityEnd(job)
	}

	return earliest(r.validityEnd(job), schedule.Deadline(r.ScheduledAt, *job.MaxLateness))
}

// loosen puts the run's deadline back, if the new one is later.
func (r *Run) loosen(deadline *time.Time, now time.Time) {
	if r.Deadline == nil || !deadline.After(*r.Deadline) {
		return
	}

	if !r.boundByType() {
		r.SendBy = deadline
	}

	r.Deadline = deadline
	r.touch(now)
}

// tighten brings the run's deadline forward, if the new one is earlier.
func (r *Run) tighten(deadline *time.Time, now time.Time) {
	if earliest(r.Deadline, deadline) == r.Deadline {
		return
	}

	if r.Deadline, r.SendBy = deadline, earliest(r.SendBy, deadline); r.Waiting() {
		r.WakeAt = earliest(r.WakeAt, r.SendBy)
	}

	r.touch(now)
}

// validityEnd is nil if the job's valid_to does not bind the run. Whoever triggers a job after that means it to run.
func (r *Run) validityEnd(job *jobdef.Job) *time.Time {
	if r.Safe || job.ValidTo == nil || r.Origin == Manual && r.ScheduledAt.After(*job.ValidTo) {
		return nil
	}

	return new(job.ValidTo.Add(schedule.AllowedDrift))
}

// CountLatenessFrom is for a new manual run of something that fell due earlier. Its scheduled_at stays, and with that its
// place among the device's runs. A safe run loses no time: a stop is needed all the more if it is late.
func (r *Run) CountLatenessFrom(dueAt, now time.Time) {
	if r.Safe || !r.Waiting() || r.SendBy == nil || !dueAt.Before(now) {
		return
	}

	limit := r.SendBy.Sub(r.ScheduledAt)
	if r.SendBy = schedule.Deadline(dueAt, limit); r.Deadline != nil {
		r.Deadline = r.SendBy
	}

	if r.WakeAt = r.SendBy; r.tooLate(now) {
		r.fail(CodeExpired, fmt.Sprintf("it was not sent: it fell due %s earlier, and may be at most %s late",
			now.Sub(dueAt).Round(time.Millisecond), limit), now)
	}
}

// expire ends a waiting run whose time is up. An attempt in flight is left to its result.
func (r *Run) expire(now time.Time) {
	if !r.Waiting() || !r.tooLate(now) {
		return
	}

	message := fmt.Sprintf("it could not be sent within %s of its time", r.SendBy.Sub(r.ScheduledAt).Round(time.Millisecond))

	switch {
	case r.standsAside("") && !r.Admitted():
		message += ", for want of a place; its job's window, valid_to or max_lateness allows no longer wait"
	case r.awaitsWindow(*r.SendBy):
		message += ", before its job's window had opened"
	}

	r.fail(CodeExpired, message, now)
}

// expiresAt is when a receiver must drop an attempt that was sent then.
func (r *Run) expiresAt(sentAt time.Time) time.Time {
	return *earliest(new(sentAt.Add(r.AckTimeout).Truncate(time.Microsecond)), r.SendBy)
}

// DueStops returns each job's newest run among the device's new scheduled safe ones.
func (d *Device) DueStops() (stops []*Run) {
	for _, r := range d.Runs {
		if r.ID != 0 || !r.Waiting() || r.Origin != Scheduled || !r.Safe {
			continue
		}

		// CreateRuns adds a job's runs together, oldest first.
		if last := len(stops) - 1; last >= 0 && stops[last].JobID == r.JobID {
			stops = stops[:last]
		}

		stops = append(stops, r)
	}

	return stops
}

// ExpireStartsBefore stops the earlier runs that a scheduled stop ends. They would switch the device on for no more than
// a moment, so their watering is lost, and they count as faults.
func (d *Device) ExpireStartsBefore(stop *Run, types jobdef.CommandTypes, now time.Time) {
	for _, r := range d.Runs {
		if r.Open() && stop.Origin == Scheduled && r.ScheduledAt.Before(stop.ScheduledAt) &&
			types.Stops(stop.CommandType, stop.CommandPayload, r.CommandType, r.CommandPayload) {
			r.stop(CodeExpired, fmt.Sprintf("its %s, of job %d, fell due before it had been carried out", stop.CommandType, stop.JobID), now)
		}
	}
}
