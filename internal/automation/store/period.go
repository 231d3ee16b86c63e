package store

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Period is the part of the due times and wake-ups that a search reads. The zero Period is all of them. A run that a caller has
// handed to the leader is always found.
type Period struct {
	After, Through time.Time
}

const selectOldestDue = `
	SELECT least($2,
		(SELECT wake_at FROM automation_job_runs WHERE shard = $1 AND wake_at > 'epoch' AND wake_at <= $2 ORDER BY wake_at LIMIT 1),
		(SELECT next_run_at FROM automation_jobs WHERE shard = $1 AND next_run_at > '-infinity' AND next_run_at <= $2 ORDER BY next_run_at LIMIT 1))`

// OldestDue returns since when a shard's first job or run has been due, or now if none is.
func OldestDue(ctx context.Context, from Sender, shard int16, now time.Time) (oldest time.Time, err error) {
	batch := postgres.IndexedBatch()
	postgres.CollectRow(batch.Queue(selectOldestDue, shard, now), &oldest)

	err = from.Send(ctx, batch)

	return oldest, err
}
