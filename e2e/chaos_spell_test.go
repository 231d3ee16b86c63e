//go:build e2e

package e2e

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/dakik-dev/dakik/internal/sleep"
)

// spell is a fault that a peer acts out while it is cast.
type spell struct {
	active atomic.Bool
	hits   atomic.Int64
}

func spellOf(name string, of func(*world) *spell) faultKind {
	return faultKind{name: name, shortest: 300 * ms, longest: 1500 * ms, inject: func(w *world, b *blow) { of(w).cast(b) }}
}

func (s *spell) cast(b *blow) {
	s.active.Store(true)
	time.Sleep(b.length)
	s.active.Store(false)

	b.Hits = int(s.hits.Swap(0))
}

// strikes reports whether the peer is to misbehave now, and counts it if so.
func (s *spell) strikes() bool {
	active := s.active.Load()
	if active {
		s.hits.Add(1)
	}

	return active
}

// answerTimeout is how long the service waits for a device or a worker.
const answerTimeout = 1500 * ms

// temper is how devices or workers answer.
type temper struct{ slow, silent, repetitive spell }

// answer calls send once after a moment, unless a spell has it call late, never or again and again.
func (t *temper) answer(ctx context.Context, send func()) {
	delays := []time.Duration{rand.N(100 * ms)}

	switch {
	case t.silent.strikes():
		delays = nil
	case t.slow.strikes():
		delays[0] = answerTimeout/2 + rand.N(3*answerTimeout)
	case t.repetitive.strikes():
		delays = append(delays, 0, rand.N(2*answerTimeout))
	}

	for _, delay := range delays {
		if sleep.For(ctx, delay) {
			send()
		}
	}
}
