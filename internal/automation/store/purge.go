package store

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent/adjustment"
	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/ent/tally"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// selectOldestOccurrence finds the oldest that has yet to get its run.
const selectOldestOccurrence = `SELECT coalesce(min(least(unreadable_since, next_run_at)), 'infinity') FROM automation_jobs WHERE next_run_at IS NOT NULL`

// Purge deletes the runs, holds and adjustments that ended before cutoff, and then what was kept only for their sake. An open run
// is never purged, nor a failed command before its hold, whose progress would then count it as confirmed.
// A hold from a calendar is kept until its event is over, or the next import would undo its release. Rollups have a cutoff of their own.
func Purge(ctx context.Context, db *postgres.DB, cutoff, rollupCutoff time.Time) error {
	return errors.Join(
		db.Purge(ctx, hold.Table, "least(until, released_at) < $1 AND (event_uid = '' OR until < $1)", cutoff),
		db.Purge(ctx, adjustment.Table, "until < $1 AND until <= ("+selectOldestOccurrence+")", cutoff),
		db.Purge(ctx, jobrun.Table, `status IN ('acked', 'failed') AND updated_at < $1
			AND NOT (safe AND hold_id IS NOT NULL AND status = 'failed' AND EXISTS (SELECT FROM automation_holds WHERE id = old.hold_id OFFSET 0))`, cutoff),
		db.Purge(ctx, job.Table, `(one_off OR deleted_at IS NOT NULL) AND updated_at < $1
			AND NOT EXISTS (SELECT FROM automation_job_runs WHERE job_id = old.id OFFSET 0)`, cutoff),
		db.Purge(ctx, tally.Table, "start < $1", rollupCutoff),
		idempotency.Purge(ctx, db, jobrun.Table),
		idempotency.Purge(ctx, db, job.Table),
		idempotency.Purge(ctx, db, hold.Table),
		idempotency.Purge(ctx, db, adjustment.Table),
	)
}
