package automation

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/dakik-dev/dakik/ent"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/fault"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// importLock is held alone by an import, and shared by whoever must wait for one. It keeps the command types as they
// are, in place of catalogLock: a change of type that queued for that lock would hold up every hold and command.
const importLock = "job import"

const lockJobRowIfFree = `SELECT FROM automation_jobs WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED`

// lockJob locks the job's shard, and returns the job as the last holder of that lock left it.
//
// An import locks rows before their shards. To wait for such a row with the shard in hand would stall the dispatcher
// and deadlock with the import, so the shard is given back until the import is over.
func lockJob(ctx context.Context, tx *postgres.Tx, id int64) (*ent.Job, error) {
	tx.Queue("SAVEPOINT before_shard")

	free, err := lockShardAndRow(ctx, tx, id)
	if err == nil && !free {
		tx.Queue("ROLLBACK TO before_shard")

		if err = tx.LockShared(ctx, importLock); err == nil {
			_, err = lockShardAndRow(ctx, tx, id)
		}
	}

	if err != nil {
		return nil, err
	}

	return findJob(ctx, tx.Client, id)
}

func lockShardAndRow(ctx context.Context, tx *postgres.Tx, id int64) (rowWasFree bool, err error) {
	batch := postgres.IndexedBatch()
	batch.Queue(lockShardOfJob, id).Exec(func(locked pgconn.CommandTag) error {
		if locked.RowsAffected() == 0 {
			return fault.NotFound("job", id)
		}

		return nil
	})
	batch.Queue(lockJobRowIfFree, id).Exec(func(locked pgconn.CommandTag) error {
		rowWasFree = locked.RowsAffected() == 1

		return nil
	})

	err = tx.Send(ctx, batch)

	return rowWasFree, err
}

// lockJobAt is lockJob for a caller who may have read the job before.
func lockJobAt(ctx context.Context, tx *postgres.Tx, id int64, etag string) (*ent.Job, error) {
	row, err := lockJob(ctx, tx, id)
	if err == nil && etag != "" && etag != etagOf(row) {
		return nil, fault.Field(apiv1.ErrorReason_ERROR_REASON_STALE_ETAG, "etag",
			"job %d has changed since it was read; read it again", id)
	}

	return row, err
}
