package scheduler

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/sleep"
)

// Loop is work that falls due at instants that the database holds.
type Loop struct {
	Name string
	// Topics are notified when something may have fallen due sooner than the last pass said.
	Topics []string
	// Pass does some of what is due, and returns when it should be called again: zero if it knows of nothing.
	// One that asks to be called again at once is taken to have done work, and is traced.
	Pass func(ctx context.Context) (next time.Time, err error)
}

func (s *scheduler) runLoop(ctx context.Context, loop Loop) {
	wake, unsubscribe := s.Listener.Subscribe(loop.Topics...)
	defer unsubscribe()

	retry := sleep.NewBackoff()

	for ctx.Err() == nil {
		var next time.Time

		passed := s.runPass(ctx, loop.Name, func(ctx context.Context) (worked bool, err error) {
			next, err = loop.Pass(ctx)

			return !next.IsZero() && !next.After(s.Clock.Now()), err
		})

		if passed {
			retry.Reset()
		} else {
			next = s.Clock.Now().Add(retry.NextBackOff())
		}

		s.sleepUntil(ctx, next, wake)
	}
}

func (s *scheduler) sleepUntil(ctx context.Context, instant time.Time, wake <-chan struct{}) {
	var due <-chan time.Time

	if !instant.IsZero() {
		timer := s.Clock.NewTimer(s.Clock.Until(instant))
		defer timer.Stop()

		due = timer.Chan()
	}

	select {
	case <-ctx.Done():
	case <-wake:
	case <-due:
	}
}
