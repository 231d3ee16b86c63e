package workflow

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent/execution"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
)

// Purge deletes the executions that ended before cutoff, with their transitions. One that runs or needs an operator has
// not ended.
func (s *Service) Purge(ctx context.Context, cutoff time.Time) error {
	return errors.Join(
		s.db.Purge(ctx, execution.Table, "ended_at < $1", cutoff),
		s.db.Purge(ctx, missedoccurrence.Table, "recorded_at < $1", cutoff),
		idempotency.Purge(ctx, s.db, execution.Table),
	)
}
