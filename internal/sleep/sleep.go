// Package sleep is sleep that ends with its context, and the backoff between retries.
package sleep

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// For reports whether the time passed before ctx ended.
func For(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// NewBackoff returns the delays between the server's tries at something that keeps failing. They double from 50 ms
// to at most 2 s, with jitter.
func NewBackoff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 50 * time.Millisecond, Multiplier: 2, MaxInterval: 1600 * time.Millisecond, RandomizationFactor: 0.25,
	}
}
