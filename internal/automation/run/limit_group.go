package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	// extraWaiters is how many are read beyond a group's room, where some may be waiting for another group.
	extraWaiters = 7
	// maxKeptAhead is how many waiters may keep their turns in a group with a gap, before the start behind them goes unseen.
	maxKeptAhead = 64
	// refusedDelay is how often a line whose first waits for a broker is looked at.
	refusedDelay = time.Second
)

// Waiter is a run in a group's line.
type Waiter struct {
	RunID, JobID      int64
	DeviceID          string
	Origin            Trigger
	Priority          int32
	Turn, ScheduledAt time.Time
	// HasPlace says that its device has the place already.
	HasPlace bool
}

// WaiterIn returns the run as it stands in one of its Lines.
func (r *Run) WaiterIn(group column.Group) Waiter {
	return Waiter{
		RunID: r.ID, JobID: r.JobID, DeviceID: r.DeviceID, Origin: r.Origin, Priority: r.Priority,
		Turn: r.LimitWait.Turn, ScheduledAt: r.ScheduledAt, HasPlace: r.LimitWait.HasPlace && group == r.LimitWait.Group,
	}
}

// LineOrder is rule 3, with the turn before scheduled_at. The index of the lines has the same order.
func LineOrder(a, b Waiter) int {
	return cmp.Or(
		trueFirst(a.Origin == Manual, b.Origin == Manual),
		cmp.Compare(a.Priority, b.Priority),
		a.Turn.Compare(b.Turn),
		a.ScheduledAt.Compare(b.ScheduledAt),
		cmp.Compare(a.JobID, b.JobID))
}

// Group is what a pass over the lines knows of one group.
type Group struct {
	column.Group

	Limit *Limit
	// DueAt is since when its line has needed a look. It is zero if the group is read only for the sake of another's waiters.
	DueAt time.Time
	// Line has the first of the waiters that need a place, in order, and More says that there may be others.
	Line []Waiter
	More bool
	// Placed are all the waiters whose devices have their place.
	Placed []Waiter
	// Started is the run that this pass has sent last, if any.
	Started *Run

	// byDevice counts the activities of each type, and used is the places that they take.
	byDevice map[string]map[string]int
	used     int
	// nextEnd is when the first place may be free, and opensAt when the gap is over.
	nextEnd, opensAt time.Time
	// refused says that a waiter had its turn, and could not be published.
	refused bool
	// moved says that a waiter has left the line, and reserved that the next start is that of one whose device is busy.
	moved, reserved bool
	// keptFor are the other groups for which a waiter keeps its turn in this one.
	keptFor []column.Group
}

// NewGroup takes a group's places, which may be over, and the run of its latest start, which may be nil.
func NewGroup(group column.Group, limit *Limit, places []Place, latest *Run, doubt schedule.Doubt, now time.Time) *Group {
	g := &Group{Group: group, Limit: limit, byDevice: map[string]map[string]int{}, nextEnd: endless}

	for _, place := range places {
		if end := doubt.Delay(place.StartedAt, place.EndsAt); now.Before(end) {
			g.add(place.DeviceID, place.CommandType, end)
		}
	}

	if limit.MinStartGap > 0 && latest != nil && latest.SentAt != nil && !schedule.Postdated(*latest.SentAt, now) {
		g.opensAt = doubt.Delay(*latest.SentAt, latest.startedBy().Add(limit.MinStartGap))
	}

	return g
}

// startedBy is the last moment at which the run's latest attempt can have switched anything on. A command may be slow on its
// way, so a gap that counted from the sending would not be kept in the field.
func (r *Run) startedBy() time.Time {
	expiry := r.expiresAt(*r.SentAt)
	if r.InFlight() {
		return expiry
	}

	last := r.Attempts[len(r.Attempts)-1]
	if answer := cmp.Or(last.Late, &last.Answer); answer.Outcome != column.TimedOut {
		return *earliest(&answer.At, new(r.AckDeadline()))
	}

	return expiry
}

// add counts an activity. A device's activities of different types share places.
func (g *Group) add(deviceID, commandType string, end time.Time) {
	counts, most := g.byDevice[deviceID], 0
	if counts == nil {
		counts = map[string]int{}
		g.byDevice[deviceID] = counts
	}

	for _, count := range counts {
		most = max(most, count)
	}

	if counts[commandType]++; counts[commandType] > most {
		g.used++
	}

	g.nextEnd = *earliest(&g.nextEnd, &end)
}

func (g *Group) capped() bool {
	return g.Limit.MaxActive > 0
}

func (g *Group) full() bool {
	return g.capped() && g.used >= int(g.Limit.MaxActive)
}

// Open reports whether a start that needs a place could have one now.
func (g *Group) Open(now time.Time) bool {
	return !g.full() && !g.inGap(now)
}

// inGap reports whether the latest start is too recent, or the next is spoken for.
func (g *Group) inGap(now time.Time) bool {
	return now.Before(g.opensAt) || g.reserved && g.Limit.MinStartGap > 0
}

func (g *Group) noteStart(r *Run) {
	if g.Started = r; g.Limit.MinStartGap > 0 {
		g.opensAt = r.startedBy().Add(g.Limit.MinStartGap)
	}
}

// LineLength is how much of its line a pass must read. That is its room, and so does not grow with the line.
func (g *Group) LineLength(limits Limits, now time.Time) int {
	switch room, spaced := max(1, int(g.Limit.MaxActive)-g.used), g.Limit.MinStartGap > 0; {
	case !g.Open(now) || spaced && limits.Count() == 1:
		return 1
	case limits.Count() == 1:
		return room
	case spaced:
		return min(room, maxKeptAhead) + extraWaiters
	default:
		return room + extraWaiters
	}
}

// AddWaiter takes the next in LineOrder. The line keeps so many, and notes if there are more.
func (g *Group) AddWaiter(w Waiter, length int) {
	switch {
	case w.HasPlace:
		g.Placed = append(g.Placed, w)
	case len(g.Line) < length:
		g.Line = append(g.Line, w)
	default:
		g.More = true
	}
}

// Called returns the waiters whose runs the pass must have.
func (g *Group) Called(now time.Time) []Waiter {
	if g.Open(now) {
		return slices.Concat(g.Placed, g.Line)
	}

	return g.Placed
}

// admits reports whether there is a place for a start. Each waiter that is still ahead of it has a claim on a place, which counts against all but
// a start that shares its device's place.
func (g *Group) admits(w Waiter, needed int, shares bool) bool {
	ahead, found := slices.BinarySearchFunc(g.Line, w, LineOrder)

	switch room := int(g.Limit.MaxActive) - g.used - needed; {
	case !g.capped():
		return true
	case shares:
		return room >= 0
	default:
		return room >= ahead && (found || !g.More || ahead < len(g.Line))
	}
}

func (g *Group) join(w Waiter) {
	if at, found := slices.BinarySearchFunc(g.Line, w, LineOrder); !found && (!g.More || at < len(g.Line)) {
		g.Line = slices.Insert(g.Line, at, w)
	}
}

func (g *Group) leave(w Waiter) {
	if at, found := slices.BinarySearchFunc(g.Line, w, LineOrder); found {
		g.Line, g.moved = slices.Delete(g.Line, at, at+1), true
	}
}

// within reports whether each place that comes free in the group comes free in the other too, as in a well on a feeder.
func (g *Group) within(other *Group) bool {
	for deviceID := range g.byDevice {
		if other.byDevice[deviceID] == nil {
			return false
		}
	}

	return g.full()
}

// WakeAt is when the line needs its next look, or nil if only a change to one of the group's devices can move it.
func (g *Group) WakeAt(now time.Time) *time.Time {
	// A look at the gap's end would then move nothing, and an outage would count against the waiters' lateness from there.
	staysFull := g.full() && len(g.Placed) == 0 && g.nextEnd.After(g.opensAt)

	switch {
	case len(g.Line)+len(g.Placed) == 0 && !g.More:
		return nil
	case g.Open(now) && g.More && g.moved:
		return &g.DueAt
	case g.refused:
		return new(now.Add(refusedDelay))
	case now.Before(g.opensAt) && !staysFull:
		return &g.opensAt
	case g.capped() && g.nextEnd.Before(endless):
		return &g.nextEnd
	default:
		return nil
	}
}
