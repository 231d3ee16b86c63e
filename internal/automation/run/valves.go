package run

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// A pump must not run against closed valves because one of them has had to wait. The command types say what stands for a pump and
// its valves, and the plan says which belong together: those that were meant to be on at the same time.
//
//   - A valve follows a pump that waits. When that has its turn, its first valve is sent before it.
//   - A pump follows a first valve that must wait by itself.
//   - Whichever of the two is left behind goes first in its line, once the other is on.
//   - A pump expires when its valves have lost more than valveGrace of the time that it needs, and a valve with the pump that it follows.

// valveGrace lets a pump have its first retry, or a gap between starts, after its valve has opened. After a timeout that retry is
// due in two minutes, and a pass comes a moment later.
const valveGrace = 2*time.Minute + schedule.AllowedDrift

// pairing is a device's starts as they stand in one pass.
type pairing struct {
	*Device

	types   jobdef.CommandTypes
	now     time.Time
	running []column.Activity
	// valves are the open starts of the types that end after others, and pumps the other starts that wait.
	pumps, valves []*Run
}

func (d *Device) pairing(types jobdef.CommandTypes, now time.Time) pairing {
	p := pairing{Device: d, types: types, now: now, running: d.Running(types, now)}

	for _, r := range d.Runs {
		switch {
		case r.Open() && types.IsValve(r.CommandType):
			p.valves = append(p.valves, r)
		case r.Waiting() && p.isPump(r):
			p.pumps = append(p.pumps, r)
		}
	}

	return p
}

func (p pairing) isPump(r *Run) bool {
	return p.types.StartsActivity(r.CommandType) && !p.types.IsValve(r.CommandType)
}

// together reports whether a valve is one of a pump's.
func (p pairing) together(valve, pump *Run) bool {
	return p.types.EndsAfter(valve.CommandType, pump.CommandType) && (valve.dueWith(pump, p.types) || pump.dueWith(valve, p.types))
}

// partnerOn reports whether a valve's pump is on, or one of a pump's valves.
func (p pairing) partnerOn(r *Run) bool {
	return slices.ContainsFunc(p.running, func(a column.Activity) bool {
		return (p.types.EndsAfter(r.CommandType, a.CommandType) || p.types.EndsAfter(a.CommandType, r.CommandType)) && r.plannedWith(a, p.types)
	})
}

// leaderOf returns the start that a run must follow, or nil.
func (p pairing) leaderOf(r *Run) *Run {
	if r.Origin != Scheduled || len(p.pumps) == 0 || len(p.valves) == 0 || p.partnerOn(r) {
		return nil
	}

	for _, pump := range p.pumps {
		waits := p.limits(pump, p.types) || pump.awaitsRetry(p.now) && pump.delayed()

		if pump.Waiting() && pump.Origin == Scheduled && waits && p.types.EndsAfter(r.CommandType, pump.CommandType) && r.dueWith(pump, p.types) {
			return pump
		}
	}

	var leader *Run

	for _, valve := range p.valves {
		if !valve.Waiting() || valve.Origin != Scheduled || !p.types.EndsAfter(valve.CommandType, r.CommandType) || !r.dueWith(valve, p.types) {
			continue
		}

		// One that can be sent with the pump, or follows it, is waited for no other way.
		withPump := p.limits(r, p.types) && valve.ScheduledAt.Equal(r.ScheduledAt)
		if !valve.awaitsRetry(p.now) && (withPump || !p.limits(valve, p.types)) {
			return nil
		}

		leader = valve
	}

	return leader
}

// follow has a run wait for its leader. A new one whose leader waits for its window belongs to that opening too.
func (p pairing) follow(r, leader *Run) {
	if r.ID == 0 && r.LimitWait == nil && leader.awaitsWindow(p.now) {
		if r.setDeadlines(r.job, p.types[r.CommandType], *leader.NextAttemptAt, p.now); !r.ready(p.now) {
			return
		}
	}

	wait := column.LimitWait{Aside: column.ForOtherStart}
	if groups := p.groupsFor(leader, p.types); len(groups) > 0 && !leader.awaitsRetry(p.now) {
		wait.Group = groups[0]
	}

	r.waitAs(wait, p.now)
}

// stopFollowing is for a run whose leader is free to go, has started, or is lost. A pump's loss is for checkValves to find.
func (p pairing) stopFollowing(r *Run) {
	pumpWaits := slices.ContainsFunc(p.pumps, func(pump *Run) bool { return pump.Waiting() && p.together(r, pump) })

	if p.types.IsValve(r.CommandType) && !pumpWaits && !p.partnerOn(r) {
		r.fail(CodeExpired, "it waited for its pump, which was not started", p.now)
	} else {
		r.leaveLines(p.now)
	}
}

// firstValve returns the best of the valves that follow a pump and were due with it, or nil. With none on, it must open first.
func (p pairing) firstValve(pump *Run) (first *Run) {
	for _, r := range p.valves {
		if r.standsAside(column.ForOtherStart) && r.ScheduledAt.Equal(pump.ScheduledAt) && p.together(r, pump) && (first == nil || rank(r, first) < 0) {
			first = r
		}
	}

	if first == nil || p.partnerOn(pump) {
		return nil
	}

	return first
}

// StopsForHeldValves is for a hold without commands that has just reached the device. If it has ended zones that waited for their
// turn while their pump is on, it must stop that pump.
func (h *Hold) StopsForHeldValves(d *Device, types jobdef.CommandTypes, now time.Time) (commands []HoldCommand) {
	if h.Commands() || len(d.Runs) == 0 {
		return nil
	}

	for _, a := range d.Running(types, now) {
		if slices.ContainsFunc(d.Runs, func(r *Run) bool {
			return !r.Open() && r.HoldID == h.ID && r.LimitWait != nil && types.EndsAfter(r.CommandType, a.CommandType) && r.plannedWith(a, types)
		}) {
			pump := types[a.CommandType]
			stop := h.command(d, pump.Activity.GetEndedBy(), pump.StopPayload(a.CommandPayload), types, now)
			stop.delay = d.pairing(types, now).zonesLeft(a)
			commands = append(commands, stop)
		}
	}

	return commands
}

// zonesLeft is for how long a pump that is on has valves to feed, if any of them still waits. It is zero otherwise.
func (p pairing) zonesLeft(pump column.Activity) (left time.Duration) {
	for _, valve := range p.valves {
		if valve.Waiting() && p.types.EndsAfter(valve.CommandType, pump.CommandType) && valve.plannedWith(pump, p.types) {
			left += valve.plannedDuration(p.types)
		}
	}

	var open time.Duration

	for _, a := range p.running {
		if left > 0 && a.EndsAt != nil && p.types.EndsAfter(a.CommandType, pump.CommandType) {
			open = max(open, a.EndsAt.Sub(p.now))
		}
	}

	return min(left+open, endOf(pump).Sub(p.now))
}

// sparesLeaderOf reports whether a run follows a start that the hold spares, and so cannot go before the hold is over either.
func (h *Hold) sparesLeaderOf(d *Device, r *Run, types jobdef.CommandTypes, now time.Time) bool {
	if !r.standsAside(column.ForOtherStart) {
		return false
	}

	leader := d.pairing(types, now).leaderOf(r)

	// Were the leader not covered, a change to its window could free the run within the hold.
	return leader != nil && h.spares(leader, now) && h.covers(d, Source{})
}

// checkValves remembers how much time a delayed pump's valves were to be open for it, and ends it when too much of that is gone.
func (p pairing) checkValves(pump *Run) {
	if !pump.Waiting() || !pump.delayed() {
		return
	}

	// A hold that ends a valve as it falls due must not spare its pump for the window.
	for _, valve := range p.Runs {
		if valve.ID == 0 && valve.ErrorCode == CodeOnHold && pump.awaitsWindow(p.now) && p.together(valve, pump) {
			pump.fail(CodeOnHold, valve.ErrorMessage, p.now)
			pump.HoldID = valve.HoldID

			return
		}
	}

	needed := pump.plannedDuration(p.types)
	left := p.valveTime(pump, needed)

	most := pump.wait().ValveTime

	for _, valve := range p.valves {
		if valve.ID == 0 && valve.LimitWait == nil && valve.Open() && p.together(valve, pump) {
			most += min(needed-most, valve.plannedDuration(p.types))
		}
	}

	if most = max(most, left); most != pump.LimitWait.ValveTime {
		pump.LimitWait.ValveTime, pump.Changed = most, true
	}

	if most > 0 && (left == 0 || most-left > valveGrace) {
		pump.fail(CodeExpired, "it would have run against closed valves, since they closed or were lost while it waited", p.now)
	}
}

// valveTime is for how long the pump's valves will be open from now on, if they open in turn, but no more than needed.
func (p pairing) valveTime(pump *Run, needed time.Duration) (left time.Duration) {
	for _, a := range p.stored(p.types, p.now) {
		if p.types.EndsAfter(a.CommandType, pump.CommandType) && pump.plannedWith(a, p.types) {
			left = max(left, min(needed, p.Doubt.Delay(a.StartedAt, endOf(a)).Sub(p.now)))
		}
	}

	for _, valve := range p.valves {
		if valve.Open() && p.together(valve, pump) {
			left += min(needed-left, valve.plannedDuration(p.types))
		}
	}

	return left
}
