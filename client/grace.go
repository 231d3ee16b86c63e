package client

import (
	"context"
	"time"
)

// cancelTimeout is how long a cancelled handler has to say what happened.
const cancelTimeout = time.Second

// grace is the time that running handlers get when their loop stops.
type grace struct {
	timeout time.Duration

	// acting outlives the loop's context: cutting a handler short turns a success into an unknown outcome.
	acting    context.Context
	cancel    context.CancelFunc
	abandoned chan struct{}
}

func newGrace(ctx context.Context, timeout time.Duration) *grace {
	acting, cancel := context.WithCancel(context.WithoutCancel(ctx))

	return &grace{timeout: timeout, acting: acting, cancel: cancel, abandoned: make(chan struct{})}
}

// stop lets the running handlers finish, then cancels them, then gives up on them, until wait returns.
func (g *grace) stop(wait func()) {
	defer g.cancel()

	cancelling := time.AfterFunc(g.timeout, g.cancel)
	defer cancelling.Stop()

	// The sum is kept from overflowing, for a caller whose StopTimeout means "for ever".
	limit := max(g.timeout+cancelTimeout, g.timeout)

	abandoning := time.AfterFunc(limit, func() { close(g.abandoned) })
	defer abandoning.Stop()

	wait()
}
