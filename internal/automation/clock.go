package automation

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Rewind brings back what a clock that was ahead has dated in the future. Only the leader calls it.
func (s *Service) Rewind(ctx context.Context) error {
	return errors.Join(s.dispatcher.Rewind(ctx), s.dispatcher.RewindHolds(ctx))
}

func (s *Service) doubt(now time.Time) schedule.Doubt {
	return clock.Doubt(s.clock, now)
}

// ended reports whether a hold has been released or has surely run out.
func (s *Service) ended(row *ent.Hold, now time.Time) bool {
	h := holdOf(row).Despite(s.doubt(now))

	return !h.InForce(now) && !h.Upcoming(now)
}
