package automation

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/automation/usage"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// PurgeUsage deletes the usage that is past its own retention, and that ended before the runs' cutoff too.
func (s *Service) PurgeUsage(ctx context.Context, runsCutoff time.Time) error {
	cutoff := clock.Earliest(s.clock).AddDate(-usage.RetentionYears, 0, 0)
	if runsCutoff.Before(cutoff) {
		cutoff = runsCutoff
	}

	return store.PurgeUsage(ctx, s.db, cutoff)
}

// RewindUsage follows Rewind, and like it waits until the clock has stayed put.
func (s *Service) RewindUsage(ctx context.Context) error {
	now := s.now()
	if s.doubt(now).Behind() {
		return nil
	}

	return store.RewindUsage(ctx, s.db, now, now.Add(schedule.Slack))
}
