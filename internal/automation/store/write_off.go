package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

var selectJobsWrittenOff = `
	SELECT j.* FROM unnest($1::text[]) device (id), LATERAL (
		SELECT ` + allColumns.selectList() + ` FROM automation_jobs WHERE device_id = device.id AND deleted_at IS NULL OFFSET 0) j, LATERAL (
		SELECT safe, outcome_unknown, error_code, updated_at FROM automation_job_runs WHERE job_id = j.id AND ` + visible + `
		ORDER BY scheduled_at DESC LIMIT 1) latest
	WHERE latest.safe AND latest.outcome_unknown AND latest.error_code IN ('` + run.CodeRestored + `', '` + run.CodeMissed + `')
		AND latest.updated_at >= $2`

// SafeJobsWrittenOff returns those of the devices' jobs whose latest run is safe, and has been written off since an instant.
func SafeJobsWrittenOff(ctx context.Context, tx *postgres.Tx, deviceIDs []string, since time.Time) (jobs []*jobdef.Job, err error) {
	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectJobsWrittenOff, deviceIDs, since), &jobs, allColumns.fields)

	err = tx.Send(ctx, batch)

	return jobs, err
}
