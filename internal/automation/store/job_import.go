package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const selectJobsToMatch = `
	SELECT j.id, j.device_id, j.name, j.created_at, j.schedule_expr, j.command_type, j.command_payload
	FROM unnest($1::text[]) device (id), LATERAL (
		SELECT * FROM automation_jobs WHERE device_id = device.id AND deleted_at IS NULL AND NOT one_off OFFSET 0) j
	ORDER BY j.id`

// EachJobToMatch calls take for each of the devices' jobs that is neither deleted nor one-off, in the order of their ids.
// It reads only the fields by which a row is matched. Call it in an ImportTx.
func EachJobToMatch(ctx context.Context, tx *postgres.Tx, deviceIDs []string, take func(*jobdef.Job)) error {
	batch := &pgx.Batch{}
	batch.Queue(selectJobsToMatch, deviceIDs).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows, func(j *jobdef.Job) []any {
			return []any{&j.ID, &j.DeviceID, &j.Name, &j.CreatedAt, &j.ScheduleExpr, &j.CommandType, (*[]byte)(&j.CommandPayload)}
		}, take)
	})

	return tx.Send(ctx, batch)
}

const deleteJobs = `
	UPDATE automation_jobs j SET next_run_at = NULL, deleted_at = $3, updated_at = $3
	FROM (SELECT unnest($1::bigint[]), unnest($2::bigint[])) old (id, version)
	WHERE j.id BETWEEN old.id AND old.id AND j.version = old.version AND j.deleted_at IS NULL`

// DeleteJobs hides the jobs. It returns ErrJobChanged if somebody else has changed or deleted one first.
func DeleteJobs(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) error {
	batch := &pgx.Batch{}
	requireRows(batch.Queue(deleteJobs, jobdef.IDs(jobs), list.Map(jobs, func(j *jobdef.Job) int64 { return j.Version }), now), len(jobs), ErrJobChanged)

	return tx.Send(ctx, batch)
}
