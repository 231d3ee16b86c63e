package automation

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// PurgeUsage deletes the usage that ended before cutoff.
func (s *Service) PurgeUsage(ctx context.Context, cutoff time.Time) error {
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
