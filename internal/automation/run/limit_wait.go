package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
)

// A limited start that is free to go waits for a place, in the line of one of its groups. Meanwhile its device's other commands
// go past it, and its type's lateness stands still. Its job's own deadline does not.
//
// If its device is busy when its turn comes, it keeps that turn for a while, and its lateness goes on. After that it stands aside
// until the device is free, so that one dead controller cannot idle a well.

// maxKeptTurn outlasts an attempt with the default ack_timeout.
const maxKeptTurn = 2 * time.Minute

// firstTurn is before any other.
var firstTurn = time.Unix(0, 0).UTC()

// WaitsForPlace reports whether only a pass over the lines may send the run.
func (r *Run) WaitsForPlace() bool {
	return r.Waiting() && r.LimitWait != nil && !r.LimitWait.Since.IsZero()
}

// Admitted reports whether the run has its turn, and waits for its device or a broker.
func (r *Run) Admitted() bool {
	return r.WaitsForPlace() && !r.LimitWait.AdmittedAt.IsZero()
}

func (r *Run) standsAside(reason column.Aside) bool {
	return r.WaitsForPlace() && r.LimitWait.Aside == reason
}

// Lines returns the groups in whose lines the run stands.
func (r *Run) Lines() []column.Group {
	if !r.standsAside("") {
		return nil
	}

	return append([]column.Group{r.LimitWait.Group}, r.LimitWait.Kept...)
}

// NewToLimits returns the device's scheduled runs that are about to wait for a place.
func (d *Device) NewToLimits(types jobdef.CommandTypes, now time.Time) (runs []*Run) {
	for _, r := range d.Runs {
		if !r.WaitsForPlace() && r.Attempt == 0 && r.InBacklog() && r.ready(now) && d.limits(r, types) {
			runs = append(runs, r)
		}
	}

	return runs
}

// InheritTurn gives a new run the turn of its job's last, if that was lost waiting. Otherwise a group that is short of places
// would leave the same devices out every day.
func (r *Run) InheritTurn(previous *Run) {
	if previous != nil && !previous.Open() && previous.Attempt == 0 && previous.LimitWait != nil {
		r.wait().Turn = previous.LimitWait.Turn
	}
}

// wait returns the run's LimitWait, which it has from now on.
func (r *Run) wait() *column.LimitWait {
	if r.LimitWait == nil {
		r.LimitWait = &column.LimitWait{Turn: r.ScheduledAt}
	}

	return r.LimitWait
}

// JoinLines has the device's starts wait for their places, and for each other (delay.go, valves.go). If it HasDelays, its Runs must
// have its waiting starts.
func (d *Device) JoinLines(types jobdef.CommandTypes, now time.Time) {
	if !d.HasDelays() {
		return
	}

	p := d.pairing(types, now)

	// Whether a valve follows depends on its pump, so the pumps come first.
	for _, pump := range p.pumps {
		p.arrange(pump)
		p.checkValves(pump)
	}

	for _, r := range d.Runs {
		if !p.isPump(r) {
			p.arrange(r)
		}
	}
}

func (p pairing) arrange(r *Run) {
	if r.ready(p.now) && p.types.StartsActivity(r.CommandType) {
		p.postpone(r, p.running, p.types, p.now)
	}

	if !r.ready(p.now) {
		return
	}

	if leader := p.leaderOf(r); leader != nil {
		p.follow(r, leader)

		return
	}

	if r.standsAside(column.ForOtherStart) {
		p.stopFollowing(r)
	}

	if r.Waiting() {
		p.joinLine(r)
	}
}

func (p pairing) joinLine(r *Run) {
	d, types, now := p.Device, p.types, p.now

	if !d.limits(r, types) {
		if r.WaitsForPlace() {
			r.leaveLines(now)
		}

		return
	}

	var wait column.LimitWait
	if r.WaitsForPlace() {
		wait = *r.LimitWait
	}

	turnOver := r.Admitted() && now.Sub(wait.AdmittedAt).Abs() >= maxKeptTurn

	switch {
	case !turnOver && wait.Aside != column.ForDevice:
	case d.busyFor(r, now):
		wait.Aside, wait.Kept, wait.AdmittedAt = column.ForDevice, nil, time.Time{}
	default:
		wait.Aside, wait.AdmittedAt, r.LinesChanged = "", time.Time{}, true
	}

	// A pump may stand in the line of the valve that must open before it.
	groups := d.groupsFor(r, types)
	if valve := p.firstValve(r); valve != nil {
		groups = append(groups, d.groupsFor(valve, types)...)
	}

	if !slices.Contains(groups, wait.Group) || slices.ContainsFunc(wait.Kept, func(g column.Group) bool { return !slices.Contains(groups, g) }) {
		wait.Group, wait.Kept = groups[0], nil
	}

	if p.partnerOn(r) && !r.wait().Turn.Equal(firstTurn) {
		r.LimitWait.Turn, r.Changed, r.LinesChanged = firstTurn, true, true
	}

	wait.HasPlace = d.hasPlace(r, wait.Group, p.running, types)
	r.waitAs(wait, now)
}

// busyFor reports whether the device has something else to do before a start.
func (d *Device) busyFor(r *Run, now time.Time) bool {
	next := d.Next(now)

	return d.Busy() || next != nil && rank(next, r) < 0
}

// hasPlace reports whether a start would take no more of a group than its device has. It starts again what is on, or shares
// the place of an activity of another type.
func (d *Device) hasPlace(r *Run, group column.Group, running []column.Activity, types jobdef.CommandTypes) bool {
	limit := d.Limits[slices.IndexFunc(d.Limits, func(l *Limit) bool { return l.ID == group.LimitID })]

	count := func(commandType string) (count int) {
		for _, a := range running {
			if a.CommandType == commandType {
				count++
			}
		}

		return count
	}
	outnumbers := func(a column.Activity) bool { return count(a.CommandType) > count(r.CommandType) }

	return limit.counts(r.CommandType, types) && (limit.CommandType == "" && slices.ContainsFunc(running, outnumbers) || r.restarts(running, types) != nil)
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

// waitAs begins the run's wait, or changes what it waits for. Its lateness stands still unless that is its device or a broker.
func (r *Run) waitAs(wait column.LimitWait, now time.Time) {
	old := r.wait()
	wait.Turn, wait.Since, wait.LatenessLeft = old.Turn, cmp.Or(old.Since, now), old.LatenessLeft
	wait.Postponed, wait.ValveTime = old.Postponed, old.ValveTime

	moves := old.Since.IsZero() || wait.Group != old.Group || !slices.Equal(wait.Kept, old.Kept) || wait.Aside != old.Aside || wait.HasPlace != old.HasPlace
	if !moves && wait.AdmittedAt.Equal(old.AdmittedAt) {
		return
	}

	if wait.AdmittedAt.IsZero() && wait.Aside != column.ForDevice && r.boundByType() {
		wait.Since, wait.LatenessLeft, r.SendBy = now, new(r.SendBy.Sub(now)), r.Deadline
	}

	r.LimitWait, r.Changed, r.LinesChanged = &wait, true, r.LinesChanged || moves
}

// boundByType reports whether the run's type's lateness would end it before its job's own deadline.
func (r *Run) boundByType() bool {
	return r.SendBy != nil && (r.Deadline == nil || r.SendBy.Before(*r.Deadline))
}

// resumeLateness has the type's lateness go on from an instant.
func (r *Run) resumeLateness(from time.Time) {
	if left := r.LimitWait.LatenessLeft; left != nil {
		r.SendBy, r.LimitWait.LatenessLeft, r.Changed = earliest(r.Deadline, new(from.Add(*left).Truncate(time.Microsecond))), nil, true
	}
}

// LeaveLines ends the run's wait, as when its limits have changed. The next pass over its device puts it where it belongs.
func (r *Run) LeaveLines(now time.Time) {
	if r.WaitsForPlace() {
		r.leaveLines(now)
		r.WakeAt = new(WakeNow)
	}
}

func (r *Run) leaveLines(now time.Time) {
	r.resumeLateness(now)
	r.LimitWait = &column.LimitWait{Turn: r.LimitWait.Turn, Postponed: r.LimitWait.Postponed, ValveTime: r.LimitWait.ValveTime}
	r.Changed, r.LinesChanged = true, true
}
