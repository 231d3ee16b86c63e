package client

import (
	"context"
	"math/rand/v2"
	"time"

	"connectrpc.com/connect/v2"
)

const (
	shortestDelay = 100 * time.Millisecond

	// longestDelay is far below an attempt's default 60 s, so that commands in flight survive an outage's end.
	longestDelay = 5 * time.Second
)

// backoff spaces out the repeats of a call. Its zero value is ready for a first failure.
type backoff struct {
	ceiling time.Duration
}

// wait sleeps for the next delay, and reports false if ctx ends first.
func (b *backoff) wait(ctx context.Context) bool {
	b.ceiling = min(max(2*b.ceiling, shortestDelay), longestDelay)

	// Clients that lost the server together must not all come back together.
	delay := b.ceiling/2 + rand.N(b.ceiling/2)

	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}

func (b *backoff) reset() {
	b.ceiling = 0
}

// incurable reports whether the same call would be refused in the same way for ever.
func incurable(err error) bool {
	switch connect.CodeOf(err) {
	case connect.CodeUnauthenticated, connect.CodePermissionDenied, connect.CodeInvalidArgument:
		return true
	default:
		return false
	}
}
