package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// A limited start that is free to go waits for a place, in the line of one of its groups. Meanwhile:
//
//   - its device's other commands go past it;
//   - its type's lateness stands still, but not its job's own deadline;
//   - a scheduled start that was meant to run with it follows it, so that no pump runs against closed valves.
//
// Two waterings of one pump that a wait has brought together run one after the other, or the second would cut the first short.

// WaitsForPlace reports whether the run stands in a line, or follows one that does.
func (r *Run) WaitsForPlace() bool {
	return r.Waiting() && r.LimitWait != nil && !r.LimitWait.Since.IsZero()
}

// Lines returns the groups in whose lines the run stands.
func (r *Run) Lines() []column.Group {
	if !r.WaitsForPlace() || r.LimitWait.Follows {
		return nil
	}

	return append([]column.Group{r.LimitWait.Group}, r.LimitWait.Kept...)
}

// NewToLimits returns the device's scheduled runs that are about to wait for a place for the first time.
func (d *Device) NewToLimits(types jobdef.CommandTypes, now time.Time) (runs []*Run) {
	for _, r := range d.Runs {
		if r.LimitWait == nil && r.InBacklog() && r.ready(now) && len(d.groupsFor(r, types)) > 0 {
			runs = append(runs, r)
		}
	}

	return runs
}

// InheritTurn gives a new run the turn of its job's last, if that was lost waiting. Otherwise a group that is short of places
// would leave the same devices out every day.
func (r *Run) InheritTurn(previous *Run) {
	if previous != nil && !previous.Open() && previous.Attempt == 0 && previous.LimitWait != nil {
		r.LimitWait = &column.LimitWait{Turn: previous.LimitWait.Turn}
	}
}

// JoinLines has the device's starts wait for their places. Its Runs must have all the starts that stand in no line, and of
// each type the first that does.
func (d *Device) JoinLines(types jobdef.CommandTypes, now time.Time) {
	if len(d.Limits) == 0 && !slices.ContainsFunc(d.Runs, (*Run).WaitsForPlace) {
		return
	}

	running := d.Running(types, now)

	for _, r := range d.Runs {
		if !r.ready(now) {
			continue
		}

		if leader := d.leaderOf(r, running, types, now); leader != nil {
			r.waitAs(column.LimitWait{Group: d.groupsFor(leader, types)[0], Follows: true}, now)

			continue
		}

		if end := d.endOfEarlier(r, running, types, now); !end.IsZero() {
			r.waitAs(column.LimitWait{Group: d.groupsFor(r, types)[0], Follows: true, Until: end}, now)

			continue
		}

		// If the start that it followed was lost, the wait was for nothing, and counts.
		if r.WaitsForPlace() && r.LimitWait.Follows {
			r.leaveLines(r.followedUntil(running, types, now))
			d.expireIfSure(r, now)
		}

		groups := d.groupsFor(r, types)

		if slices.ContainsFunc(r.Lines(), func(group column.Group) bool { return !slices.Contains(groups, group) }) {
			r.leaveLines(now)
		}

		if len(groups) > 0 && r.ready(now) {
			wait := column.LimitWait{Group: groups[0]}
			if r.WaitsForPlace() {
				wait = *r.LimitWait
			}

			wait.HasPlace = d.hasPlace(r, wait.Group, running, types)
			r.waitAs(wait, now)
		}
	}
}

// leaderOf returns the limited start that a run must wait for, or nil. A valve follows its pump. A pump follows its first valve,
// unless it is limited itself.
func (d *Device) leaderOf(r *Run, running []column.Activity, types jobdef.CommandTypes, now time.Time) *Run {
	if r.Origin != Scheduled || !types.StartsActivity(r.CommandType) {
		return nil
	}

	for _, other := range d.Runs {
		if other.CommandType == r.CommandType || other.Origin != Scheduled || !other.ready(now) || len(d.groupsFor(other, types)) == 0 {
			continue
		}

		paired := endsAfter(types, r.CommandType, other.CommandType) ||
			endsAfter(types, other.CommandType, r.CommandType) && len(d.groupsFor(r, types)) == 0
		on := slices.ContainsFunc(running, func(a column.Activity) bool { return a.CommandType == other.CommandType })

		if paired && !on && !r.ScheduledAt.Before(other.ScheduledAt) && r.ScheduledAt.Before(other.plannedEnd(types)) {
			return other
		}
	}

	return nil
}

// endOfEarlier returns the end of the activity that a limited run would start again, unless the two were meant to overlap.
func (d *Device) endOfEarlier(r *Run, running []column.Activity, types jobdef.CommandTypes, now time.Time) time.Time {
	a := r.restarts(running, types)
	if a == nil || a.RunID == r.ID || a.EndsAt == nil || a.EndsAt.Sub(now) <= schedule.AllowedDrift || r.Origin != Scheduled || len(d.groupsFor(r, types)) == 0 {
		return time.Time{}
	}

	dueAt := cmp.Or(a.DueAt, a.StartedAt)
	plannedEnd := dueAt.Add(types[a.CommandType].Duration(a.CommandPayload) - schedule.AllowedDrift)

	if r.ScheduledAt.Before(plannedEnd) && dueAt.Before(r.plannedEnd(types)) {
		return time.Time{}
	}

	return *a.EndsAt
}

// plannedEnd is when the run's activity would have ended had it started on time.
func (r *Run) plannedEnd(types jobdef.CommandTypes) time.Time {
	return endOf(r.activity(r.ScheduledAt, r.ScheduledAt, types))
}

// followedUntil is when the wait of a run that followed has served its purpose, or else when it began.
func (r *Run) followedUntil(running []column.Activity, types jobdef.CommandTypes, now time.Time) time.Time {
	if until := r.LimitWait.Until; !until.IsZero() {
		return *earliest(&until, &now)
	}

	if slices.ContainsFunc(running, func(a column.Activity) bool {
		return endsAfter(types, r.CommandType, a.CommandType) || endsAfter(types, a.CommandType, r.CommandType)
	}) {
		return now
	}

	return r.LimitWait.Since
}

func endsAfter(types jobdef.CommandTypes, valve, pump string) bool {
	return types.StartsActivity(valve) && slices.Contains(types[valve].Activity.GetEndsAfter(), pump)
}

// hasPlace reports whether a start would take no more of a group than its device has. It starts again what is on, or shares
// the place of an activity of another type.
func (d *Device) hasPlace(r *Run, group column.Group, running []column.Activity, types jobdef.CommandTypes) bool {
	limit := d.Limits[slices.IndexFunc(d.Limits, func(l *Limit) bool { return l.ID == group.LimitID })]
	counts, most := map[string]int{}, 0

	for _, a := range running {
		if limit.counts(a.CommandType, types) {
			counts[a.CommandType]++
			most = max(most, counts[a.CommandType])
		}
	}

	return counts[r.CommandType] < most || r.restarts(running, types) != nil
}

// restarts returns the activity that the run would start again, or nil.
func (r *Run) restarts(running []column.Activity, types jobdef.CommandTypes) *column.Activity {
	for i, a := range running {
		if a.CommandType == r.CommandType && types[a.CommandType].SameActivity(a.CommandPayload, r.CommandPayload) {
			return &running[i]
		}
	}

	return nil
}

// waitAs begins the run's wait, or changes what it waits for.
func (r *Run) waitAs(wait column.LimitWait, now time.Time) {
	old := column.LimitWait{Turn: r.ScheduledAt}
	if r.LimitWait != nil {
		old = *r.LimitWait
	}

	wait.Turn, wait.Since, wait.LatenessLeft = old.Turn, old.Since, old.LatenessLeft

	if wait.Since.IsZero() {
		if wait.Since = now; r.SendBy != nil && (r.Deadline == nil || r.SendBy.Before(*r.Deadline)) {
			wait.LatenessLeft = new(r.SendBy.Sub(now))
		}

		r.SendBy = r.Deadline
	} else if wait.Group == old.Group && slices.Equal(wait.Kept, old.Kept) && wait.Follows == old.Follows && wait.Until.Equal(old.Until) &&
		wait.HasPlace == old.HasPlace {
		return
	}

	r.LimitWait, r.Changed, r.LinesChanged = &wait, true, true
}

// LeaveLines ends the run's wait, as when its limits have changed. The next pass over its device puts it where it belongs.
func (r *Run) LeaveLines(now time.Time) {
	if r.WaitsForPlace() {
		r.leaveLines(now)
		r.WakeAt = new(WakeNow)
	}
}

// leaveLines has the type's lateness go on from an instant.
func (r *Run) leaveLines(from time.Time) {
	if left := r.LimitWait.LatenessLeft; left != nil {
		r.SendBy = earliest(r.Deadline, new(from.Add(*left).Truncate(time.Microsecond)))
	}

	r.LimitWait, r.Changed, r.LinesChanged = &column.LimitWait{Turn: r.LimitWait.Turn}, true, true
}
