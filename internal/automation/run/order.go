package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/list"
)

// Rule 3: order. Manual runs go first, then the smaller priority, then safe runs, then the earlier scheduled_at, then the
// smaller job id.
//
// A hold's command is repeated without end, and must not keep a valve from closing on a device that ignores it. So when
// it times out any other run has one turn, and the commands of holds take turns among themselves.

// Next returns the first in rank of the runs that are free to go. It returns nil if the device is busy, or no run can go.
// One that awaits its retry, or a place, blocks no other until it has its turn.
func (d *Device) Next(now time.Time) *Run {
	if d.Busy() {
		return nil
	}

	var best, fromHold *Run

	admitted := slices.IndexFunc(d.Runs, (*Run).Admitted)

	for _, r := range d.Runs {
		switch {
		case !r.ready(now) || r.WaitsForPlace():
		case admitted >= 0 && !r.Safe && rank(d.Runs[admitted], r) < 0:
		case r.fromHold() && (fromHold == nil || turn(r, fromHold) < 0):
			fromHold = r
		case !r.fromHold() && (best == nil || rank(r, best) < 0):
			best = r
		}
	}

	if best == nil || fromHold != nil && !d.yielding && rank(fromHold, best) < 0 {
		return fromHold
	}

	return best
}

// NextSafe is Next for a device that must get nothing unsafe.
func (d *Device) NextSafe(now time.Time) *Run {
	safe := *d
	safe.Runs = list.Filter(d.Runs, func(r *Run) bool { return r.Safe || r.InFlight() })

	return safe.Next(now)
}

// rank is negative if a goes before b. The index of the queue has the same order.
func rank(a, b *Run) int {
	return cmp.Or(
		trueFirst(a.Origin == Manual, b.Origin == Manual),
		cmp.Compare(a.Priority, b.Priority),
		trueFirst(a.Safe, b.Safe),
		a.ScheduledAt.Compare(b.ScheduledAt),
		cmp.Compare(a.JobID, b.JobID))
}

// turn is rank for the commands of holds: the one that has gone longest without an attempt is first.
func turn(a, b *Run) int {
	never := &time.Time{}

	return cmp.Or(cmp.Or(a.SentAt, never).Compare(*cmp.Or(b.SentAt, never)), rank(a, b))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
