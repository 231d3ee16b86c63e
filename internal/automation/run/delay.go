package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// A wait for a place or a window must not undo what a device's starts were meant to do together. The command types say what
// stands for a pump and its valves.
//
//   - A valve that was meant to open while its pump runs follows the pump, and opens as much later as the pump starts.
//   - A pump that is under no limit follows its first valve. One that is lost takes its followers with it.
//   - If one of them must wait for its window, those of the same instant wait with it.
//   - A pump whose valve has opened without it expires when it would outlast that valve.
//   - Two waterings of one pump that a wait has brought together run one after the other, or the second would cut the first short.

// ValveGrace is by how much a pump may outlast its valve, so that a gap between starts loses no watering.
const ValveGrace = time.Minute

func paired(types jobdef.CommandTypes, a, b string) bool {
	return types.EndsAfter(a, b) || types.EndsAfter(b, a)
}

// PlannedEnd is when the run's activity would have ended had it started on time.
func (r *Run) PlannedEnd(types jobdef.CommandTypes) time.Time {
	return endOf(r.activity(r.ScheduledAt, r.ScheduledAt, types))
}

// delayOf is for how long an activity's start had to wait.
func delayOf(a column.Activity) time.Duration {
	return a.StartedAt.Sub(cmp.Or(a.DueAt, a.StartedAt))
}

// plannedAt reports whether an activity would have been on at an instant, had it started on time.
func plannedAt(a column.Activity, instant time.Time, types jobdef.CommandTypes) bool {
	since, duration := instant.Sub(cmp.Or(a.DueAt, a.StartedAt)), types[a.CommandType].Duration(a.CommandPayload)

	return since >= 0 && (duration == 0 || since < duration-schedule.AllowedDrift)
}

// Postpone puts off the scheduled starts that a wait would make run at the wrong moment, and returns them.
func (d *Device) Postpone(types jobdef.CommandTypes, now time.Time) (postponed []*Run) {
	waited := func(r *Run) bool { return r.Open() && (r.LimitWait != nil || r.awaitsWindow(r.ScheduledAt)) }
	if !slices.ContainsFunc(d.Runs, waited) && !slices.ContainsFunc(d.Activities, func(a column.Activity) bool { return !a.DueAt.IsZero() }) {
		return nil
	}

	d.shareWindow(types, now)

	running := d.Running(types, now)

	for _, r := range d.Runs {
		if r.Origin != Scheduled || !r.ready(now) || !types.StartsActivity(r.CommandType) {
			continue
		}

		until := slices.MaxFunc([]time.Time{d.afterEarlier(r, running, types), r.withDelayedPump(running, types)}, time.Time.Compare)
		if until.Sub(now) > schedule.AllowedDrift {
			r.postpone(until, now)
			postponed = append(postponed, r)
		}
	}

	return postponed
}

// afterEarlier returns the end of the activity that the run would start again, unless the two were meant to overlap. That
// end is not known while the device is busy.
func (d *Device) afterEarlier(r *Run, running []column.Activity, types jobdef.CommandTypes) time.Time {
	a := r.restarts(running, types)
	if a == nil || d.Busy() || a.RunID == r.ID || a.EndsAt == nil || a.DueAt.IsZero() && r.LimitWait == nil && !r.awaitsWindow(r.ScheduledAt) {
		return time.Time{}
	}

	if dueAt := cmp.Or(a.DueAt, a.StartedAt); plannedAt(*a, r.ScheduledAt, types) || dueAt.After(r.ScheduledAt) && dueAt.Before(r.PlannedEnd(types)) {
		return time.Time{}
	}

	return *a.EndsAt
}

// withDelayedPump returns a valve's time, put off by as much as its pump was.
func (r *Run) withDelayedPump(running []column.Activity, types jobdef.CommandTypes) time.Time {
	for _, a := range running {
		if types.EndsAfter(r.CommandType, a.CommandType) && plannedAt(a, r.ScheduledAt, types) {
			return r.ScheduledAt.Add(delayOf(a))
		}
	}

	return time.Time{}
}

// shareWindow has a new pump and the valves of the same instant all wait for the opening that any of them must wait for.
func (d *Device) shareWindow(types jobdef.CommandTypes, now time.Time) {
	for changed := true; changed; {
		changed = false

		for _, r := range d.Runs {
			if r.ID != 0 || r.Origin != Scheduled || !r.ready(now) {
				continue
			}

			at := slices.IndexFunc(d.Runs, func(other *Run) bool {
				return other.awaitsWindow(now) && other.ScheduledAt.Equal(r.ScheduledAt) && paired(types, r.CommandType, other.CommandType)
			})
			if at >= 0 {
				r.NextAttemptAt, changed = new(*d.Runs[at].NextAttemptAt), true
				r.setDeadlines(r.job, types[r.CommandType], *r.NextAttemptAt, now)
			}
		}
	}
}

// postpone does not count against the type's lateness.
func (r *Run) postpone(until, now time.Time) {
	if r.WaitsForPlace() {
		r.leaveLines(now)
	}

	if r.boundByType() {
		r.SendBy = earliest(r.Deadline, new(r.SendBy.Add(until.Sub(now))))
	}

	r.LimitWait = cmp.Or(r.LimitWait, &column.LimitWait{Turn: r.ScheduledAt})
	r.putOff(until)
}

// leaders returns, by type, the device's limited scheduled starts that others may have to follow: nothing of their type is on.
func (d *Device) leaders(running []column.Activity, types jobdef.CommandTypes) map[string][]*Run {
	if !slices.ContainsFunc(d.Runs, func(r *Run) bool { return r.CommandType != d.Runs[0].CommandType }) {
		return nil
	}

	leaders := map[string][]*Run{}

	for _, r := range d.Runs {
		on := slices.ContainsFunc(running, func(a column.Activity) bool { return a.CommandType == r.CommandType })

		if r.Waiting() && r.Origin == Scheduled && !on && d.limits(r, types) {
			leaders[r.CommandType] = append(leaders[r.CommandType], r)
		}
	}

	return leaders
}

// leaderOf returns the start that a run must follow, or nil. Once it follows one, it waits for that one's retries too.
func (d *Device) leaderOf(r *Run, leaders map[string][]*Run, types jobdef.CommandTypes, now time.Time) *Run {
	for commandType, starts := range leaders {
		if !d.mayFollow(r, commandType, types) {
			continue
		}

		for _, leader := range starts {
			if r.dueWith(leader, types) && (leader.ready(now) || r.standsAside(column.ForOtherStart) && !leader.tooLate(now)) {
				return leader
			}
		}
	}

	return nil
}

func (d *Device) mayFollow(r *Run, leaderType string, types jobdef.CommandTypes) bool {
	return r.Origin == Scheduled && (types.EndsAfter(r.CommandType, leaderType) || types.EndsAfter(leaderType, r.CommandType) && !d.limits(r, types))
}

// dueWith reports whether the run fell due while the other was meant to be on.
func (r *Run) dueWith(other *Run, types jobdef.CommandTypes) bool {
	return !r.ScheduledAt.Before(other.ScheduledAt) && r.ScheduledAt.Before(other.PlannedEnd(types))
}

// stopFollowing is for a run whose leader has started, or is lost.
func (r *Run) stopFollowing(running []column.Activity, types jobdef.CommandTypes, now time.Time) {
	if slices.ContainsFunc(running, func(a column.Activity) bool { return paired(types, r.CommandType, a.CommandType) }) {
		r.leaveLines(now)
	} else {
		r.fail(CodeExpired, "it waited for its pump or its valve, which was not started", now)
	}
}

// firstValve returns the best of the valves that follow a pump and were due with it, or nil. With none on, it must open first.
func (d *Device) firstValve(pump *Run, running []column.Activity, types jobdef.CommandTypes) (first *Run) {
	if slices.ContainsFunc(running, func(a column.Activity) bool { return types.EndsAfter(a.CommandType, pump.CommandType) }) {
		return nil
	}

	for _, r := range d.Runs {
		if r.standsAside(column.ForOtherStart) && types.EndsAfter(r.CommandType, pump.CommandType) && r.ScheduledAt.Equal(pump.ScheduledAt) &&
			(first == nil || rank(r, first) < 0) {
			first = r
		}
	}

	return first
}

// keepWithinValve is for a pump that waits for a place. If a valve is open that was meant to outlast it, it must start in time for that.
func (d *Device) keepWithinValve(pump *Run, running []column.Activity, types jobdef.CommandTypes, now time.Time) {
	var closesAt time.Time

	for _, a := range running {
		if types.EndsAfter(a.CommandType, pump.CommandType) && endOf(a).After(closesAt) {
			plannedClose := endOf(a).Add(schedule.AllowedDrift - delayOf(a))
			covers := !cmp.Or(a.DueAt, a.StartedAt).After(pump.ScheduledAt.Add(ValveGrace)) && !plannedClose.Before(pump.PlannedEnd(types))

			if closesAt = endOf(a); covers && !pump.LimitWait.NeedsValve {
				pump.LimitWait.NeedsValve, pump.Changed = true, true
			}
		}
	}

	switch {
	case !pump.LimitWait.NeedsValve || closesAt.Equal(endless):
	case closesAt.IsZero():
		pump.fail(CodeExpired, "its valve closed while it waited for a place", now)
	default:
		pump.tighten(new(closesAt.Add(ValveGrace-types[pump.CommandType].Duration(pump.CommandPayload))), now)
		pump.expire(now)
	}
}
