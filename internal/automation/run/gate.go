package run

import (
	"cmp"
	"slices"
	"time"
)

// Unless a gateway serves the device, an attempt begins only when a broker can publish it soon. Until then the run stays
// queued, so it uses no retry and starts no activity, and whatever ends a waiting run ends it as one that was not sent.
//
// Nothing has to prove that an attempt never left, since there is none. So a wrong guess here is safe: it either keeps a
// run waiting, or begins an attempt that may time out, as unknown.

const (
	// maxPublishDelay is the longest that an attempt should wait to be published.
	maxPublishDelay = 5 * time.Second
	// timeoutShare limits that to a part of a short ack_timeout.
	timeoutShare = 4
)

// Line is a queue of the runs that wait for a broker.
type Line int

// The lines. Urgent commands have their own, since they overtake in the broker's relay.
const (
	UrgentLine Line = iota
	OrdinaryLine
	Lines
)

// A run's place in its line is kept in its WakeAt: the instant at which it was free to go, moved so far into the past that it
// cannot be taken for a real one. So the lines need no column or index of their own, and a new leader finds them as they were.
const (
	urgentYears = 1500
	safeYears   = 1000
	unsafeYears = 500
)

var lineBounds = [Lines + 1]time.Time{{}, time.Date(1000, 1, 1, 0, 0, 0, 0, time.UTC), WakeNow}

// Bounds returns the first WakeAt of the line, and the first after it.
func (l Line) Bounds() (from, before time.Time) {
	return lineBounds[l], lineBounds[l+1]
}

// WaitForBroker puts a run that is free to go in its line. Safe runs go before the others, and then the oldest first.
func (r *Run) WaitForBroker() {
	years := unsafeYears
	if r.urgent() {
		years = urgentYears
	} else if r.Safe {
		years = safeYears
	}

	r.WakeAt, r.Changed = new(cmp.Or(r.NextAttemptAt, &r.ScheduledAt).UTC().AddDate(-years, 0, 0)), true
}

func (r *Run) waitsForBroker() bool {
	return r.Waiting() && r.WakeAt != nil && r.WakeAt.Before(WakeNow)
}

func (r *Run) urgent() bool {
	return r.Safe && r.Origin == Manual
}

// Outlet is how a broker stands towards one line.
type Outlet struct {
	// Rate is how many messages it takes in a second.
	Rate float64
	// Ahead is how many it must take before the next of this line.
	Ahead int64
}

// Outlets has, for each line, the brokers that take its commands now.
type Outlets [Lines][]Outlet

// Gate decides which runs may begin an attempt in one pass. A nil Gate lets all of them.
type Gate struct {
	outlets  Outlets
	gateways Gateways
	// passes is how many passes may be sharing the same room at once.
	passes int64
	// taken counts the room that has been given away, and closed says that some run must go on waiting.
	taken  [Lines]int64
	closed [Lines]bool
	called map[string]bool
}

// NewGate returns the gate of one of so many passes that run side by side.
func NewGate(outlets Outlets, gateways Gateways, passes int) *Gate {
	return &Gate{outlets: outlets, gateways: gateways, passes: int64(passes), called: map[string]bool{}}
}

// Room is the most runs of the line that Call can accept, and no more than limit.
func (g *Gate) Room(line Line, limit int) (room int) {
	if g == nil {
		return limit
	}

	for _, outlet := range g.outlets[line] {
		room = max(room, int(outlet.Rate*maxPublishDelay.Seconds())-int(outlet.Ahead)+1)
	}

	return min(room, limit)
}

// Call reports whether the device of the next run in the line has its turn. After one has not, no other has.
func (g *Gate) Call(line Line, deviceID string, ackTimeout time.Duration) bool {
	if g == nil {
		return true
	}

	if g.closed[line] = !g.take(line, ackTimeout, 1); !g.closed[line] {
		g.called[deviceID] = true
	}

	return !g.closed[line]
}

// Close says that the line has more runs than were called, so that no other passes them.
func (g *Gate) Close(line Line) {
	if g != nil {
		g.closed[line] = true
	}
}

// NeedsLabels reports whether Admits depends on a device's labels.
func (g *Gate) NeedsLabels() bool {
	return g != nil && g.gateways.NeedLabels()
}

// Admits reports whether the device's next run may be sent. One that has its only turn between two attempts of a hold's
// command always may, or it would lose that turn.
func (g *Gate) Admits(d *Device, r *Run) bool {
	if g == nil || g.called[d.ID] || d.yielding && !r.fromHold() {
		return true
	}

	line := OrdinaryLine
	if r.urgent() {
		line = UrgentLine
	}

	if g.gateways.Serve(d.ID, d.Labels) {
		g.taken[line] += g.passes // The brokers get its command too.

		return true
	}

	return g.take(line, r.AckTimeout, g.passes)
}

// take asks for any one broker, so that a slow or dead one holds up no other.
func (g *Gate) take(line Line, ackTimeout time.Duration, count int64) bool {
	delay := min(maxPublishDelay, ackTimeout/timeoutShare)

	fits := !g.closed[line] && slices.ContainsFunc(g.outlets[line], func(outlet Outlet) bool {
		return float64(outlet.Ahead+g.taken[line]) <= outlet.Rate*delay.Seconds()
	})
	if fits {
		g.taken[line] += count
	}

	return fits
}
