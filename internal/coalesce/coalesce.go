// Package coalesce lets calls that arrive together share one trip to the database.
//
// A queue has at most one batch in progress, so it uses one connection however many call. No caller's context can end
// the work of another, and a panic fails only its own batch.
package coalesce

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/api/apierror"
)

const (
	maxBatch = 256
	// timeout stands in for the callers' contexts, since no one of them may end the others' work.
	timeout = 30 * time.Second
)

// Queue serves one batch at a time, of whatever came while it served the last. So a call that is alone waits for
// nothing, and no call gets an answer that was read before it was made.
type Queue[In, Out any] struct {
	// Serve returns an Out for each In, or an error for them all.
	Serve func(context.Context, []In) ([]Out, error)

	mutex   sync.Mutex
	waiting []*call[In, Out]
	serving bool
}

type call[In, Out any] struct {
	in   In
	out  Out
	err  error
	done chan struct{}
}

// Do returns the answer to in. If ctx ends first, in is served only if its batch has already begun.
func (q *Queue[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	c := &call[In, Out]{in: in, done: make(chan struct{})}

	q.mutex.Lock()
	q.waiting = append(q.waiting, c)

	if !q.serving {
		q.serving = true

		go q.drain()
	}
	q.mutex.Unlock()

	select {
	case <-c.done:
		return c.out, c.err
	case <-ctx.Done():
		q.mutex.Lock()
		defer q.mutex.Unlock()

		q.waiting = slices.DeleteFunc(q.waiting, func(other *call[In, Out]) bool { return other == c })

		return *new(Out), ctx.Err()
	}
}

func (q *Queue[In, Out]) drain() {
	for batch := q.take(); len(batch) > 0; batch = q.take() {
		outs, err := q.serve(batch)

		for i, c := range batch {
			if c.err = err; err == nil {
				c.out = outs[i]
			}

			close(c.done)
		}
	}
}

func (q *Queue[In, Out]) take() []*call[In, Out] {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	batch := slices.Clone(q.waiting[:min(len(q.waiting), maxBatch)])
	q.waiting, q.serving = slices.Delete(q.waiting, 0, len(batch)), len(batch) > 0

	return batch
}

func (q *Queue[In, Out]) serve(batch []*call[In, Out]) (outs []Out, err error) {
	// This goroutine is outside the server's own recovery.
	defer apierror.Catch(&err)

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()

	ins := make([]In, len(batch))
	for i, c := range batch {
		ins[i] = c.in
	}

	return q.Serve(ctx, ins)
}
