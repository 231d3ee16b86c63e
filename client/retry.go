package client

import (
	"context"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/cenkalti/backoff/v5"
)

// longestDelay is far below an attempt's default 60 s, so that commands in flight survive an outage's end.
const longestDelay = 5 * time.Second

// newBackoff spaces out the repeats of a call, from 100 ms at most up to longestDelay. It has jitter, since clients that
// lost the server together must not all come back together.
func newBackoff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 75 * time.Millisecond, Multiplier: 2, MaxInterval: longestDelay * 3 / 4, RandomizationFactor: 1.0 / 3,
	}
}

// backOff sleeps for the next delay, and reports false if ctx ends first.
func backOff(ctx context.Context, retry backoff.BackOff) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retry.NextBackOff()):
		return true
	}
}

// isPermanent reports whether the same call would be refused in the same way for ever.
func isPermanent(err error) bool {
	switch connect.CodeOf(err) {
	case connect.CodeUnauthenticated, connect.CodePermissionDenied, connect.CodeInvalidArgument:
		return true
	default:
		return false
	}
}
