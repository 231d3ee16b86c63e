package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// Waiters are taken in the order of the lines. One that all its groups admit is sent. Any other moves to the line of a group
// that does not.
//
// A start under two limits could lose each turn in one while it waits for the other. So from the second time on it keeps
// its turn, and with that one place from those behind it. It has no need to if the one group is within the other.

// Turns is one pass over the lines of some groups.
type Turns struct {
	// Groups has those that are due, and every other group of their Called waiters' devices.
	Groups map[column.Group]*Group
	Types  jobdef.CommandTypes
	Now    time.Time
	// MaySend has the last word. A start that it refuses leaves the lines, since it waits for something else.
	MaySend func(*Device, *Run) bool
}

// Take sends the starts whose turn has come, and returns them. deviceOf returns a device that has been brought up to now
// with its Called runs, or nil if it must be left alone.
func (t Turns) Take(deviceOf func(id string) *Device) (sent []*Run) {
	var called []Waiter

	for _, g := range t.Groups {
		if !g.DueAt.IsZero() {
			called = append(called, g.Called(t.Now)...)
		}
	}

	slices.SortFunc(called, LineOrder)

	for _, w := range slices.CompactFunc(called, func(a, b Waiter) bool { return a.RunID == b.RunID }) {
		d := deviceOf(w.DeviceID)
		if d == nil {
			continue
		}

		if at := slices.IndexFunc(d.Runs, func(r *Run) bool { return r.ID == w.RunID }); at >= 0 && len(d.Runs[at].Lines()) > 0 {
			if r := t.turnOf(d, d.Runs[at]); r != nil {
				sent = append(sent, r)
			}
		} else {
			t.leave(w, d.Groups())
		}
	}

	return sent
}

// turnOf returns the run that it has sent, if any.
func (t Turns) turnOf(d *Device, r *Run) *Run {
	if wait := r.LimitWait; !wait.HasPlace && len(wait.Kept) == 0 && !t.Groups[wait.Group].Open(t.Now) {
		return nil
	}

	if blocker := t.blocker(d, r); blocker != nil {
		t.turnAway(d, r, blocker)

		return nil
	}

	// The time for which it could have had its place, as in an outage, was no wait for one.
	freeSince := cmp.Or(t.Groups[r.LimitWait.Group].DueAt, t.Now)

	first := t.firstOf(d, r)
	if first != nil && !t.send(d, first, freeSince) {
		first = nil
	}

	// It has its turn as soon as its device is free.
	if len(r.Lines()) > 0 {
		for _, group := range d.groupsFor(r, t.Types) {
			t.Groups[group].reserved = true
			t.Groups[group].join(r.WaiterIn(group))
		}
	}

	return first
}

// blocker returns a group that does not admit the run, which is the one that it waits for if that will do. It is nil if all do.
func (t Turns) blocker(d *Device, r *Run) (blocker *Group) {
	running := d.Running(t.Types, t.Now)
	restarted := r.restarts(running, t.Types)

	for _, group := range d.groupsFor(r, t.Types) {
		needed := 1
		if d.hasPlace(r, group, running, t.Types) {
			needed = 0
		}

		// To start again what another run has started is a new turn, or a device could keep its place for ever.
		shares := needed == 0 && (restarted == nil || restarted.RunID == r.ID)

		if g := t.Groups[group]; !g.admits(r.WaiterIn(group), needed, shares, t.Now) && (blocker == nil || group == r.LimitWait.Group) {
			blocker = g
		}
	}

	return blocker
}

// firstOf returns what the device gets now that the run has its turn: a start that follows it and outranks it, or else the run.
// It is nil if the device has something else to do first.
func (t Turns) firstOf(d *Device, r *Run) *Run {
	if next := d.Next(t.Now); d.Busy() || next != nil && rank(next, r) < 0 {
		return nil
	}

	first := r

	for _, other := range d.Runs {
		if other.WaitsForPlace() && other.LimitWait.Follows && other.LimitWait.Until.IsZero() && other.CommandType != r.CommandType &&
			rank(other, first) < 0 && t.blocker(d, other) == nil {
			first = other
		}
	}

	return first
}

// send reports false if the run is too late, or must wait for something else.
func (t Turns) send(d *Device, r *Run, freeSince time.Time) bool {
	groups := d.groupsFor(r, t.Types)

	if freeSince.Before(r.LimitWait.Since) {
		freeSince = r.LimitWait.Since
	}

	t.leave(r.WaiterIn(r.LimitWait.Group), groups)
	r.leaveLines(*earliest(new(freeSince.Add(t.Now.Sub(d.Doubt.Earliest(t.Now)))), &t.Now))

	if r.expire(t.Now); !r.Waiting() || !t.MaySend(d, r) {
		return false
	}

	restarts := r.restarts(d.Running(t.Types, t.Now), t.Types) != nil

	d.freeSince, r.LimitWait = freeSince, nil
	d.Send(r, t.Now)

	for _, group := range groups {
		g := t.Groups[group]
		if g.Started = r; g.Limit.MinStartGap > 0 {
			g.opensAt = r.startedBy().Add(g.Limit.MinStartGap)
		}

		if !restarts {
			g.add(d.ID, r.CommandType, endOf(r.activity(t.Now, r.expiresAt(t.Now), t.Types)))
		}
	}

	return true
}

func (t Turns) turnAway(d *Device, r *Run, blocker *Group) {
	old := *r.LimitWait
	wait := column.LimitWait{
		Group: blocker.Group, TurnedAway: old.TurnedAway || blocker.Group != old.Group,
		HasPlace: d.hasPlace(r, blocker.Group, d.Running(t.Types, t.Now), t.Types),
	}

	for _, group := range list.Filter(r.Lines(), func(group column.Group) bool { return group != blocker.Group }) {
		if g := t.Groups[group]; old.TurnedAway && g.capped() && !blocker.within(g) && !slices.Contains(g.keptFor, blocker.Group) {
			wait.Kept, g.keptFor = append(wait.Kept, group), append(g.keptFor, blocker.Group)
		} else {
			g.leave(r.WaiterIn(group))
		}
	}

	if r.waitAs(wait, t.Now); !wait.HasPlace {
		blocker.join(r.WaiterIn(blocker.Group))
	} else if !old.HasPlace || old.Group != blocker.Group {
		blocker.leave(r.WaiterIn(blocker.Group))
		blocker.Placed = append(blocker.Placed, r.WaiterIn(blocker.Group))
	}
}

func (t Turns) leave(w Waiter, groups []column.Group) {
	for _, group := range groups {
		t.Groups[group].leave(w)
	}
}
