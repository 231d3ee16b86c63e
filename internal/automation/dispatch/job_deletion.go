package dispatch

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ApplyJobDeletions is ApplyJobDeletion for many jobs, with one look at their devices' runs.
func (d *Dispatcher) ApplyJobDeletions(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) error {
	return d.changeRunsOfJobs(ctx, tx, jobs, now, func(r *run.Run) { r.ApplyJobDeletion(now) })
}
