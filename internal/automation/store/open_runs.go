package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	openRunColumns = `id, job_id, device_id, command_type, safe `
	selectOpenRuns = `
		SELECT open.id, open.job_id, open.device_id, open.safe, nullif(j.labels, '{}'), j.one_off FROM `
	jobOfOpenRun = `, LATERAL (SELECT labels, one_off FROM automation_jobs WHERE id = open.job_id OFFSET 0) j`

	selectOpenRunsOfDevices = selectOpenRuns + `unnest($1::text[]) device (id), LATERAL (
		SELECT ` + openRunColumns + inFlightToDevice + ` UNION ALL SELECT ` + openRunColumns + queueOfDevice + ` OFFSET 0) open` + jobOfOpenRun
	selectOpenRunsOfType = selectOpenRuns + `(
		SELECT ` + openRunColumns + `FROM automation_job_runs WHERE status = 'sent' AND ` + visible + `
		UNION ALL
		SELECT ` + openRunColumns + `FROM automation_job_runs WHERE status = 'queued') open` + jobOfOpenRun + `
		WHERE $1 IN ('', open.command_type)`
)

// OpenRun is as much of an open run as it takes to decide whether to read it.
type OpenRun struct {
	ID, JobID int64
	DeviceID  string
	Safe      bool
	Source    run.Source
}

// OpenRunsOfDevices returns the devices' open runs.
func OpenRunsOfDevices(ctx context.Context, tx *postgres.Tx, deviceIDs []string) ([]*OpenRun, error) {
	if len(deviceIDs) == 0 {
		return nil, nil
	}

	return readOpenRuns(ctx, tx, selectOpenRunsOfDevices, deviceIDs)
}

// OpenRunsOfType returns the open runs of a command type or, if that is empty, of all.
func OpenRunsOfType(ctx context.Context, tx *postgres.Tx, commandType string) ([]*OpenRun, error) {
	return readOpenRuns(ctx, tx, selectOpenRunsOfType, commandType)
}

func readOpenRuns(ctx context.Context, tx *postgres.Tx, statement string, argument any) (runs []*OpenRun, err error) {
	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(statement, argument), &runs, func(r *OpenRun) []any {
		return []any{&r.ID, &r.JobID, &r.DeviceID, &r.Safe, &r.Source.Labels, &r.Source.Direct}
	})

	err = tx.Send(ctx, batch)

	return runs, err
}
