package workflow

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

// FireTimers moves on one batch of the executions whose time has come, or whose workflow has been resumed. It returns
// when to call it again, or zero if nothing is to come.
func (s *Service) FireTimers(ctx context.Context) (time.Time, error) {
	now := s.now()

	ids, next, err := s.store.DueTimers(ctx, now)
	if err != nil || len(ids) == 0 {
		return next, err
	}

	// Any update fires the timers. Writing even the unchanged executions ends the quarantine of those that can be read.
	return now, s.store.WithExecutions(ctx, ids, s.update(ctx, func(e *machine.Execution) { e.Changed = true }))
}
