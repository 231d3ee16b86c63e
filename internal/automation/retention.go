package automation

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/ent/tally"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
)

// Purge deletes the runs and holds that ended before cutoff, and then what was kept only for their sake.
// An open run is never purged.
func (s *Service) Purge(ctx context.Context, cutoff time.Time) error {
	oldestTally := s.now().Add(-targetHours * time.Hour)

	return errors.Join(
		s.db.Purge(ctx, jobrun.Table, "status IN ('acked', 'failed') AND updated_at < $1", cutoff),
		s.db.Purge(ctx, job.Table, `(one_off OR deleted_at IS NOT NULL) AND updated_at < $1
			AND NOT EXISTS (SELECT FROM automation_job_runs WHERE job_id = old.id OFFSET 0)`, cutoff),
		s.db.Purge(ctx, hold.Table, "least(until, released_at) < $1", cutoff),
		s.db.Purge(ctx, tally.Table, "start < $1", earliest(&cutoff, &oldestTally)),
		idempotency.Purge(ctx, s.db, jobrun.Table),
		idempotency.Purge(ctx, s.db, job.Table),
		idempotency.Purge(ctx, s.db, hold.Table),
	)
}
