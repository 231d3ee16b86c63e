package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// A wait for a place or a window moves a start, and must not undo what the device's other starts were meant to do:
//
//   - Two waterings of one pump that it brings together run one after the other, or the second would cut the first short.
//   - A valve that was meant to open while its pump runs opens as much later as the pump has started.
//
// valves.go keeps a pump and its valves together until then.

// PlannedEnd is when the run's activity would have ended had it started on time.
func (r *Run) PlannedEnd(types jobdef.CommandTypes) time.Time {
	return endOf(r.activity(r.ScheduledAt, r.ScheduledAt, types))
}

func (r *Run) plannedDuration(types jobdef.CommandTypes) time.Duration {
	return r.PlannedEnd(types).Sub(r.ScheduledAt)
}

// dueWith reports whether the run fell due while the other was meant to be on.
func (r *Run) dueWith(other *Run, types jobdef.CommandTypes) bool {
	return !r.ScheduledAt.Before(other.ScheduledAt) && r.ScheduledAt.Before(other.PlannedEnd(types))
}

// plannedWith reports whether an activity and the run were meant to be on at the same time. One that did not wait was due a moment
// before it started.
func (r *Run) plannedWith(a column.Activity, types jobdef.CommandTypes) bool {
	dueAt, duration := cmp.Or(a.DueAt, a.StartedAt.Truncate(time.Second)), types[a.CommandType].Duration(a.CommandPayload)

	return dueAt.Before(r.PlannedEnd(types)) && (duration == 0 || r.ScheduledAt.Before(dueAt.Add(duration)))
}

// delayed reports whether the run has waited for a place or a window, or does.
func (r *Run) delayed() bool {
	return r.LimitWait != nil || r.awaitsWindow(r.ScheduledAt)
}

// HasDelays reports whether any of the device's starts may have been moved. On any other device, nothing here or in valves.go applies.
func (d *Device) HasDelays() bool {
	return len(d.Limits) > 0 || slices.ContainsFunc(d.Runs, func(r *Run) bool { return r.Open() && r.delayed() }) ||
		slices.ContainsFunc(d.Activities, func(a column.Activity) bool { return !a.DueAt.IsZero() })
}

// postpone puts off a scheduled start that would run at the wrong moment. That does not count against its type's lateness.
func (d *Device) postpone(r *Run, running []column.Activity, types jobdef.CommandTypes, now time.Time) {
	until := slices.MaxFunc([]time.Time{d.afterEarlier(r, running, types), r.withDelayedPump(running, types)}, time.Time.Compare)
	if r.Origin != Scheduled || until.Sub(now) <= schedule.AllowedDrift {
		return
	}

	if r.WaitsForPlace() {
		r.leaveLines(now)
	}

	if r.boundByType() {
		r.SendBy = earliest(r.Deadline, new(r.SendBy.Add(until.Sub(now))))
	}

	r.wait().Postponed = true
	r.putOff(until)
}

// afterEarlier returns the end of the activity that the run would start again, unless the two were meant to overlap. That
// end is not known while the device is busy.
func (d *Device) afterEarlier(r *Run, running []column.Activity, types jobdef.CommandTypes) time.Time {
	a := r.restarts(running, types)
	if a == nil || d.Busy() || a.RunID == r.ID || a.EndsAt == nil || a.DueAt.IsZero() && !r.delayed() || r.plannedWith(*a, types) {
		return time.Time{}
	}

	return *a.EndsAt
}

// withDelayedPump returns a valve's time, put off by as much as its pump was.
func (r *Run) withDelayedPump(running []column.Activity, types jobdef.CommandTypes) time.Time {
	for _, a := range running {
		if !a.DueAt.IsZero() && types.EndsAfter(r.CommandType, a.CommandType) && r.plannedWith(a, types) {
			return r.ScheduledAt.Add(a.StartedAt.Sub(a.DueAt))
		}
	}

	return time.Time{}
}
