package dispatch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
)

const (
	// maxBurst keeps a leader that never catches up from deferring results for good.
	maxBurst = 10 * time.Second
	// maxResultWait keeps a call inside the usual timeouts of clients and proxies.
	maxResultWait = 5 * time.Second
	// ackMargin is what an attempt must have left after maxBurst, for its result to be deferred at all.
	ackMargin = 20 * time.Second
)

// burstGate lets a burst's commands go ahead of their own results, which cost as much and are not urgent. A burst lasts
// while a shard has more due than one pass takes. Only the leader knows of it, so other replicas take results in at once.
type burstGate struct {
	mutex sync.Mutex
	// behind says which shards have more due.
	behind [store.Shards]bool
	began  time.Time
	// released is closed when results may come in again, and nil from then on.
	released chan struct{}
	// suspendedUntil is when the last attempt times out whose result is urgent.
	suspendedUntil time.Time
}

// DefersResults reports whether results are being made to wait for a burst.
func (d *Dispatcher) DefersResults() bool {
	d.burst.mutex.Lock()
	defer d.burst.mutex.Unlock()

	return d.burst.released != nil
}

// urgentAttempt returns a device's run in flight if its result cannot wait for a burst: its timeout is short, or a
// manual run waits behind it. A manual run wakes its device, so one that has just been created is among the runs.
func urgentAttempt(runs []*run.Run) *run.Run {
	waitingManual := func(r *run.Run) bool { return r.Waiting() && r.Origin == run.Manual }

	for _, r := range runs {
		if r.InFlight() && (r.AckTimeout < maxBurst+ackMargin || slices.ContainsFunc(runs, waitingManual)) {
			return r
		}
	}

	return nil
}

// setBehind records whether a shard has more due than the pass that is beginning takes.
func (g *burstGate) setBehind(shard int16, behind bool, now time.Time) {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	none := [store.Shards]bool{}

	if behind && g.behind == none && !now.Before(g.suspendedUntil) {
		g.began, g.released = now, make(chan struct{})
	}

	if g.behind[shard] = behind; g.behind == none {
		g.release()
	}
}

// suspend lets results in for the rest of this burst, and of any that begins before until. A gateway or a broker hands
// in one batch at a time, so an urgent result would be stuck behind those that wait.
func (g *burstGate) suspend(until time.Time) {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	if until.After(g.suspendedUntil) {
		g.suspendedUntil = until
	}

	g.release()
}

func (g *burstGate) release() {
	if g.released != nil {
		close(g.released)
		g.released = nil
	}
}

// wait waits a while for the burst to end, if the results in hand can afford it: all their attempts were sent during
// the burst, and none is near its timeout.
func (g *burstGate) wait(ctx context.Context, firstSent, firstTimeout, now time.Time) {
	g.mutex.Lock()
	began, released := g.began, g.released
	g.mutex.Unlock()

	end := began.Add(maxBurst)
	if released == nil || firstSent.Before(began) || firstTimeout.Before(end.Add(ackMargin)) {
		return
	}

	limit := min(end.Sub(now), maxResultWait)
	if deadline, limited := ctx.Deadline(); limited {
		limit = min(limit, time.Until(deadline)/2)
	}

	select {
	case <-released:
	case <-ctx.Done():
	case <-time.After(limit):
	}
}
