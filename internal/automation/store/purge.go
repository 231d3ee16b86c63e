package store

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/ent/tally"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Purge deletes the runs and holds that ended before cutoff, and then what was kept only for their sake. An open run
// is never purged, nor a failed command before its hold, whose progress would then count it as confirmed.
// Rollups have a cutoff of their own.
func Purge(ctx context.Context, db *postgres.DB, cutoff, rollupCutoff time.Time) error {
	return errors.Join(
		db.Purge(ctx, hold.Table, "least(until, released_at) < $1", cutoff),
		db.Purge(ctx, jobrun.Table, `status IN ('acked', 'failed') AND updated_at < $1
			AND NOT (safe AND hold_id IS NOT NULL AND status = 'failed' AND EXISTS (SELECT FROM automation_holds WHERE id = old.hold_id OFFSET 0))`, cutoff),
		db.Purge(ctx, job.Table, `(one_off OR deleted_at IS NOT NULL) AND updated_at < $1
			AND NOT EXISTS (SELECT FROM automation_job_runs WHERE job_id = old.id OFFSET 0)`, cutoff),
		db.Purge(ctx, tally.Table, "start < $1", rollupCutoff),
		idempotency.Purge(ctx, db, jobrun.Table),
		idempotency.Purge(ctx, db, job.Table),
		idempotency.Purge(ctx, db, hold.Table),
	)
}
