package automation

import (
	"context"
	"sync"
	"time"
)

const (
	// longestRush keeps a leader that never catches up from putting off results for good.
	longestRush = 10 * time.Second
	// longestYield keeps a call inside the usual timeouts of clients and proxies.
	longestYield = 5 * time.Second
	// spareTime is what an attempt must have left after the longest rush, for its result to be put off at all.
	spareTime = 20 * time.Second
)

// rush lets a burst's commands go ahead of their own results, which cost as much and are not urgent. It lasts while a
// shard has more due than one pass takes. Only the leader knows of it, so other replicas take results in at once.
type rush struct {
	mutex sync.Mutex
	// behind says which shards have more due.
	behind [Shards]bool
	began  time.Time
	// over is closed when the rush ends, and nil from then on.
	over chan struct{}
	// offUntil is when the last attempt times out whose result is urgent.
	offUntil time.Time
}

// note tells whether a shard has more due than the pass that is beginning takes.
func (r *rush) note(shard int16, behind bool, now time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	calm := [Shards]bool{}

	if behind && r.behind == calm && !now.Before(r.offUntil) {
		r.began, r.over = now, make(chan struct{})
	}

	if r.behind[shard] = behind; r.behind == calm {
		r.release()
	}
}

// callOff lets results in for the rest of this burst, and of any that begins before then. A gateway or a broker hands
// in one batch at a time, so an urgent result would wait behind those that yield.
func (r *rush) callOff(until time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	if until.After(r.offUntil) {
		r.offUntil = until
	}

	r.release()
}

func (r *rush) release() {
	if r.over != nil {
		close(r.over)
		r.over = nil
	}
}

// yield waits a while for the rush to end, if the results in hand can afford it: all their attempts were sent during
// the rush, and none is near its timeout.
func (r *rush) yield(ctx context.Context, firstSent, firstTimeout, now time.Time) {
	r.mutex.Lock()
	began, over := r.began, r.over
	r.mutex.Unlock()

	end := began.Add(longestRush)
	if over == nil || firstSent.Before(began) || firstTimeout.Before(end.Add(spareTime)) {
		return
	}

	wait := min(end.Sub(now), longestYield)
	if deadline, limited := ctx.Deadline(); limited {
		wait = min(wait, time.Until(deadline)/2)
	}

	select {
	case <-over:
	case <-ctx.Done():
	case <-time.After(wait):
	}
}
