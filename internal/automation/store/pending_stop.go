package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Only the executions' table knows which runs are steps of workflows. OFFSET 0 keeps it to a probe for each.
const selectStepsAwaitingStop = `
	SELECT run.id FROM unnest($1::bigint[]) run (id)
	WHERE EXISTS (SELECT FROM automation_pending_stops) AND EXISTS (SELECT FROM workflow_executions WHERE run_id = run.id OFFSET 0)`

// StepsAwaitingStop returns those of the runs that are steps of workflows, if an emergency stop has yet to cancel its
// executions. Such a run may be for a device that the stop does not cover, and belong to an execution that it cancels.
func StepsAwaitingStop(ctx context.Context, tx *postgres.Tx, runIDs []int64) (ids []int64, err error) {
	if len(runIDs) == 0 {
		return nil, nil
	}

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(selectStepsAwaitingStop, runIDs), &ids)

	err = tx.Send(ctx, batch)

	return ids, err
}
