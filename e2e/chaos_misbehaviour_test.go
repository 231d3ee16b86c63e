//go:build e2e

package e2e

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/dakik-dev/dakik/internal/sleep"
)

// misbehaviour is a fault that a peer acts out while it is active.
type misbehaviour struct {
	active atomic.Bool
	hits   atomic.Int64
}

func misbehaviourFault(name string, of func(*world) *misbehaviour) faultKind {
	return faultKind{name: name, shortest: 300 * ms, longest: 1500 * ms, inject: func(w *world, b *activeFault) { of(w).activate(b) }}
}

func (s *misbehaviour) activate(b *activeFault) {
	s.active.Store(true)
	time.Sleep(b.length)
	s.active.Store(false)

	b.Hits = int(s.hits.Swap(0))
}

// applies reports whether the peer is to misbehave now, and counts it if so.
func (s *misbehaviour) applies() bool {
	active := s.active.Load()
	if active {
		s.hits.Add(1)
	}

	return active
}

// answerTimeout is how long the service waits for a device or a worker.
const answerTimeout = 1500 * ms

// responder is how devices or workers answer.
type responder struct {
	slow, silent, repetitive misbehaviour
	// owed counts the answers that it is still to give.
	owed atomic.Int64
}

// answer calls send once after a moment, unless a misbehaviour has it call late, never or again and again.
func (t *responder) answer(ctx context.Context, send func()) {
	t.owed.Add(1)
	defer t.owed.Add(-1)

	delays := []time.Duration{rand.N(100 * ms)}

	switch {
	case t.silent.applies():
		delays = nil
	case t.slow.applies():
		delays[0] = answerTimeout/2 + rand.N(3*answerTimeout)
	case t.repetitive.applies():
		delays = append(delays, 0, rand.N(2*answerTimeout))
	}

	for _, delay := range delays {
		if sleep.For(ctx, delay) {
			send()
		}
	}
}
