package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// A transaction takes this domain's locks in this order:
//
//  1. importLock, which nobody waits for: whoever finds it taken rolls back and tries again.
//  2. catalogLock.
//  3. The rows of devices, by id, whether they are changed or registered.
//  4. stopLock, which is only ever shared or tried, and then passLock.
//  5. The shards, in rising order.
//  6. The rows of those shards' jobs, runs and device states.
//  7. A hold's row and then the event log's counter, as it commits.
//
// Releasing a hold takes only a lock named for that hold.
//
// An import is the one exception. It writes the rows of jobs that are not about to fire before it locks their shards,
// or no command could go out while it wrote. So whoever holds a shard must not wait long for a job's row: LockJob does
// not wait at all, and the import rolls back if the leader comes to need a row that it has written.

const (
	// importLock is taken alone by an import, and shared by a change of a command type or a device. It keeps the types
	// as they are in place of catalogLock: a change that queued for that lock would delay every hold and command.
	importLock = "job import"
	// catalogLock is shared by whoever stores a job's payload, and taken alone to change a schema, so that no payload slips
	// in unchecked while its schema changes.
	catalogLock = "command types"
	// stopLock is shared by a hold or a safe command while it waits for its shards, so that a long transaction can see it.
	stopLock = "stops"
	// passLock is shared by each pass, and taken alone by a hold. So a hold waits once for the passes that are under way, and
	// not at each shard in turn for one that has begun meanwhile.
	passLock = "passes"

	shareLock = `SELECT pg_advisory_xact_lock_shared(hashtextextended($1, 0))`

	lockShard      = `SELECT pg_advisory_xact_lock('automation_job_runs'::regclass::int, $1)`
	lockShardOfJob = `SELECT pg_advisory_xact_lock('automation_job_runs'::regclass::int, shard) FROM automation_jobs WHERE id = $1`
	tryLockJobRow  = `SELECT FROM automation_jobs WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED`
)

// ErrImporting says that an import has a lock that the transaction needs or, to a long transaction, that somebody else
// must go first. Roll back, and try again later.
var ErrImporting = errors.New("an import is in the way, and has yet to commit")

// ImportTx runs an import's transaction. Unless it is a dry run, it returns ErrImporting if another is under way.
func ImportTx(ctx context.Context, db *postgres.DB, dryRun bool, work func(*postgres.Tx) error) error {
	return db.TxStarting(ctx, postgres.IndexedBatch(), func(tx *postgres.Tx) error {
		if !dryRun {
			if locked, err := tx.TryLock(ctx, importLock); err != nil || !locked {
				return cmp.Or(err, ErrImporting)
			}
		}

		return work(tx)
	})
}

// LockCatalogForChange waits until no other transaction relies on the command types. It may return ErrImporting.
func LockCatalogForChange(ctx context.Context, tx *postgres.Tx) error {
	if locked, err := tx.TryLockShared(ctx, importLock); err != nil || !locked {
		return cmp.Or(err, ErrImporting)
	}

	return tx.Lock(ctx, catalogLock)
}

// LockShards waits until no other transaction can change the shards' runs. Read the clock only afterwards, so that
// what the last holder did is in the past.
func LockShards(ctx context.Context, tx *postgres.Tx, shards ...int16) error {
	return tx.Send(ctx, shardLocks(shards...))
}

// LockShardToStop is LockShards for a safe command, to which a long transaction gives way.
func LockShardToStop(ctx context.Context, tx *postgres.Tx, shard int16) error {
	tx.Queue(shareLock, stopLock)

	return LockShards(ctx, tx, shard)
}

// LockShardsToHold locks every shard for a hold, to which long transactions and passes give way.
func LockShardsToHold(ctx context.Context, tx *postgres.Tx) error {
	tx.Queue(shareLock, stopLock)

	if err := tx.Lock(ctx, passLock); err != nil {
		return err
	}

	return LockShards(ctx, tx, AllShards()...)
}

// The lock is tried for the session and given back at once, or stops would wait for it.
const selectStopsWaiting = `
	SELECT EXISTS (SELECT FROM automation_hold_batches) OR CASE WHEN pg_try_advisory_lock(key) THEN NOT pg_advisory_unlock(key) ELSE true END
	FROM hashtextextended($1, 0) key`

// YieldToStops returns ErrImporting if a hold or a safe command is waiting, perhaps for the transaction's shards.
func YieldToStops(ctx context.Context, tx *postgres.Tx) error {
	var waiting bool

	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(selectStopsWaiting, stopLock), &waiting)

	if err := tx.Send(ctx, batch); err != nil || !waiting {
		return err
	}

	return ErrImporting
}

// InChunks is for work that keeps shards locked, and may be long. Between two chunks it calls YieldToStops.
func InChunks[Item any](ctx context.Context, tx *postgres.Tx, items []Item, work func([]Item) error) error {
	for start := 0; start < len(items); start += BatchSize {
		if start > 0 {
			if err := YieldToStops(ctx, tx); err != nil {
				return err
			}
		}

		if err := work(items[start:min(start+BatchSize, len(items))]); err != nil {
			return err
		}
	}

	return nil
}

// ShardTx runs a transaction that locks the shards in the round trip that begins it.
func ShardTx(ctx context.Context, db *postgres.DB, shards []int16, work func(*postgres.Tx) error) error {
	return db.TxStarting(ctx, shardLocks(shards...), work)
}

// RunsTx is ShardTx for one shard. In the same round trip it reads those of the runs that exist.
func RunsTx(ctx context.Context, db *postgres.DB, shard int16, ids []int64, work func(*postgres.Tx, map[int64]*run.Run) error) error {
	batch := shardLocks(shard)
	runs := queueRunsByID(batch, ids)

	return db.TxStarting(ctx, batch, func(tx *postgres.Tx) error { return work(tx, runs) })
}

func shardLocks(shards ...int16) *pgx.Batch {
	batch := postgres.IndexedBatch()

	for _, shard := range slices.Compact(slices.Sorted(slices.Values(shards))) {
		batch.Queue(lockShard, shard)
	}

	return batch
}

// LockJob locks the job's shard and row, and returns the job as the last holder left it. It may return ErrImporting.
func LockJob(ctx context.Context, tx *postgres.Tx, id int64) (*jobdef.Job, error) {
	batch := postgres.IndexedBatch()
	requireRows(batch.Queue(lockShardOfJob, id), 1, apierror.NotFound("job", id))
	requireRows(batch.Queue(tryLockJobRow, id), 1, ErrImporting)

	if err := tx.Send(ctx, batch); err != nil {
		return nil, err
	}

	return GetJob(ctx, tx, id)
}

// requireRows fails a statement's batch with tooFew unless the statement touches that many rows.
func requireRows(statement *pgx.QueuedQuery, count int, tooFew error) {
	statement.Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() < int64(count) {
			return tooFew
		}

		return nil
	})
}
