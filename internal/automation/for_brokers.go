package automation

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
)

// WantedAttempts returns, by run, the attempts that a receiver should still be given. A run that is left out has none.
func (s *Service) WantedAttempts(ctx context.Context, runIDs []int64) (map[int64]int32, error) {
	wanted := make(map[int64]int32, len(runIDs))

	return wanted, store.EachSentRun(ctx, s.db, runIDs, func(r *run.Run) {
		if r.StillWanted(s.now()) {
			wanted[r.ID] = r.Attempt
		}
	})
}

// RecordDeliveries measures commands that a broker has just acknowledged, from when each was free to go.
func (s *Service) RecordDeliveries(readyAt []time.Time) {
	s.metrics.RecordDeliveries(readyAt)
}
