package automation

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// importLock is held alone by an import, and shared by a change of command type. It keeps the types as they
// are, in place of catalogLock: a change that queued for that lock would hold up every hold and command.
const importLock = "job import"

const lockJobRowIfFree = `SELECT FROM automation_jobs WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED`

var errImporting = errors.New("an import is in the way, and has yet to commit")

// jobTx is a transaction that calls lockJob, or shares importLock.
func (s *Service) jobTx(ctx context.Context, work func(*postgres.Tx) error) error {
	return outlastImport(ctx, func() error { return s.db.Tx(ctx, work) })
}

// outlastImport repeats a transaction for as long as it finds an import in its way. It waits without a connection,
// since a few callers could otherwise take all those that gateways need.
func outlastImport(ctx context.Context, transaction func() error) error {
	for {
		if err := transaction(); !errors.Is(err, errImporting) {
			return err
		}

		if !sleep.For(ctx, importPause) {
			return ctx.Err()
		}
	}
}

// lockJob locks the job's shard, and returns the job as the last holder of that lock left it. Call it under
// outlastImport: an import locks rows before their shards, so to wait for such a row with the shard in hand would
// stall the dispatcher and deadlock with the import.
func lockJob(ctx context.Context, tx *postgres.Tx, id int64) (*ent.Job, error) {
	batch := postgres.IndexedBatch()
	batch.Queue(lockShardOfJob, id).Exec(func(locked pgconn.CommandTag) error {
		if locked.RowsAffected() == 0 {
			return apierror.NotFound("job", id)
		}

		return nil
	})
	batch.Queue(lockJobRowIfFree, id).Exec(func(locked pgconn.CommandTag) error {
		if locked.RowsAffected() == 0 {
			return errImporting
		}

		return nil
	})

	if err := tx.Send(ctx, batch); err != nil {
		return nil, err
	}

	return findJob(ctx, tx.Client, id)
}

// lockJobAt is lockJob for a caller who may have read the job before.
func lockJobAt(ctx context.Context, tx *postgres.Tx, id int64, etag string) (*ent.Job, error) {
	row, err := lockJob(ctx, tx, id)
	if err != nil {
		return nil, err
	}

	return row, apierror.IfStale(etag, convert.Etag(row.Version), "job %d has changed since it was read; read it again", id)
}
