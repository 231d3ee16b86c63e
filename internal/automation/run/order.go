package run

import (
	"cmp"
	"time"
)

// Rule 3: order. Manual runs go first, then the smaller priority, then the earlier scheduled_at, then the smaller job id.

// next returns the first in rank of the runs that are free to go, or nil. One that awaits its retry blocks no other.
func (d *Device) next(now time.Time) (best *Run) {
	for _, r := range d.Runs {
		if r.Waiting() && !r.awaitsRetry(now) && (best == nil || rank(r, best) < 0) {
			best = r
		}
	}

	return best
}

// rank is negative if a goes before b. The index of the queue has the same order.
func rank(a, b *Run) int {
	if a.Origin != b.Origin {
		if a.Origin == Manual {
			return -1
		}

		return 1
	}

	return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.ScheduledAt.Compare(b.ScheduledAt), cmp.Compare(a.JobID, b.JobID))
}
