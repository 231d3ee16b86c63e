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
	// MaySend has the last word. A start that it refuses keeps its turn.
	MaySend func(*Device, *Run) bool
}

// Take sends the starts whose turn has come, and returns them. deviceOf returns a device that has been brought up to now
// with its Called runs, or nil if it must be left alone. Call JoinLines again afterwards, for the starts that follow these.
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
	own := t.Groups[r.LimitWait.Group]
	if wait := r.LimitWait; !wait.HasPlace && len(wait.Kept) == 0 && !r.Admitted() && !own.Open(t.Now) {
		return nil
	}

	p := d.pairing(t.Types, t.Now)
	first := cmp.Or(p.firstValve(r), r)

	if blocker := t.blocker(p, r, first); blocker != nil {
		t.turnAway(d, r, blocker, p.running)

		return nil
	}

	freeSince := t.admit(d, r, own)
	if !r.Waiting() {
		return nil
	}

	switch {
	case d.busyFor(r, t.Now):
		first = nil
	case !t.MaySend(d, first):
		first, own.refused = nil, true
	default:
		t.send(p, first, first != r, freeSince)
	}

	if r.Waiting() {
		t.keepTurn(d, r)
	}

	return first
}

// admit has the lateness of a run whose turn has come go on, which may end it. It returns since when the run could have gone.
func (t Turns) admit(d *Device, r *Run, own *Group) time.Time {
	// The time for which it could have had its place, as in an outage, was no wait for one.
	freeSince := slices.MaxFunc([]time.Time{cmp.Or(own.DueAt, t.Now), r.LimitWait.Since}, time.Time.Compare)
	r.resumeLateness(*earliest(new(freeSince.Add(t.Now.Sub(d.Doubt.Earliest(t.Now)))), &t.Now))

	if r.expire(t.Now); !r.Waiting() {
		t.leave(r.WaiterIn(own.Group), d.Groups())

		// Those behind it would have waited for it.
		if share := t.Types[r.CommandType].Duration(r.CommandPayload) / time.Duration(max(1, own.Limit.MaxActive)); own.capped() && !own.DueAt.IsZero() {
			own.DueAt = *earliest(new(own.DueAt.Add(share)), &t.Now)
		}
	}

	return freeSince
}

// keepTurn has those behind a run leave it its places and the next start.
func (t Turns) keepTurn(d *Device, r *Run) {
	wait := *r.LimitWait
	wait.AdmittedAt = cmp.Or(wait.AdmittedAt, t.Now)
	r.waitAs(wait, t.Now)

	for _, group := range d.groupsFor(r, t.Types) {
		t.Groups[group].reserved = true
		t.Groups[group].join(r.WaiterIn(group))
	}
}

// blocker returns a group that does not admit the run or, if that is another, what must be sent first. It prefers the one that the
// run waits for, and is nil if all do.
func (t Turns) blocker(p pairing, r, first *Run) (blocker *Group) {
	for _, l := range p.Limits {
		g, w := t.Groups[l.GroupOf(p.Device)], r.WaiterIn(l.GroupOf(p.Device))

		if (!p.admitted(r, g, w) || first != r && !p.admitted(first, g, w)) && (blocker == nil || g.Group == r.LimitWait.Group) {
			blocker = g
		}
	}

	return blocker
}

// admitted reports whether a group lets a start go, in a waiter's turn.
func (p pairing) admitted(start *Run, g *Group, w Waiter) bool {
	if !g.Limit.counts(start.CommandType, p.types) {
		return true
	}

	needed := 1
	if p.hasPlace(start, g.Group, p.running, p.types) {
		needed = 0
	}

	// To start again what another run has started is a new turn, or a device could keep its place for ever.
	restarted := start.restarts(p.running, p.types)
	shares := needed == 0 && (restarted == nil || restarted.RunID == start.ID)

	return g.admits(w, needed, shares) && (!g.inGap(p.now) || p.opensForPump(start, g.Limit))
}

// opensForPump reports whether a run is a valve whose pump is on, under a limit that counts both. The gap is then for the pumps.
func (p pairing) opensForPump(r *Run, l *Limit) bool {
	return l.CommandType == "" && p.types.IsValve(r.CommandType) && p.partnerOn(r)
}

// send is told whether the run is a valve that its pump is about to follow.
func (t Turns) send(p pairing, r *Run, beforePump bool, freeSince time.Time) {
	d, restarts := p.Device, r.restarts(p.running, t.Types) != nil

	t.leave(r.WaiterIn(r.LimitWait.Group), d.Groups())
	r.leaveLines(t.Now)

	d.freeSince = freeSince
	d.Send(r, t.Now)

	for _, group := range d.groupsFor(r, t.Types) {
		g := t.Groups[group]
		if g.Limit.CommandType != "" || g.Limit.MinStartGap == 0 || !beforePump && !p.opensForPump(r, g.Limit) {
			g.noteStart(r)
		}

		if !restarts {
			g.add(d.ID, r.CommandType, endOf(r.activity(t.Now, r.expiresAt(t.Now), t.Types)))
		}
	}
}

func (t Turns) turnAway(d *Device, r *Run, blocker *Group, running []column.Activity) {
	old := *r.LimitWait
	wait := column.LimitWait{
		Group: blocker.Group, TurnedAway: old.TurnedAway || blocker.Group != old.Group,
		HasPlace: d.hasPlace(r, blocker.Group, running, t.Types),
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
