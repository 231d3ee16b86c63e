package store

import (
	"context"
	"slices"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// firstBatchSize is small, so that an emergency stop's first commands are soon out.
const firstBatchSize = 100

// HoldBatch is some devices of one shard that a hold has yet to reach.
type HoldBatch struct {
	ID, HoldID int64
	DeviceIDs  []string
}

const insertHoldBatches = `
	INSERT INTO automation_hold_batches (hold_id, shard, device_ids) SELECT $1, unnest($2::smallint[]), unnest($3::text[])::jsonb`

// AddHoldBatches hands devices to the leader, for the hold to reach them.
func AddHoldBatches(tx *postgres.Tx, h *run.Hold, deviceIDs []string) {
	var (
		byShard [Shards][]string
		shards  []int16
		batches []string
	)

	for _, id := range deviceIDs {
		byShard[ShardOf(id)] = append(byShard[ShardOf(id)], id)
	}

	for _, shard := range AllShards() {
		for left, size := byShard[shard], firstBatchSize; len(left) > 0; size = BatchSize {
			size = min(size, len(left))
			shards, batches, left = append(shards, shard), append(batches, convert.JSONText(left[:size])), left[size:]
		}
	}

	tx.Queue(insertHoldBatches, h.ID, shards, batches)
	NotifyShards(tx, deviceIDs)
}

// AddPendingStop notes the devices of an emergency stop, so that their executions are cancelled.
func AddPendingStop(tx *postgres.Tx, h *run.Hold, deviceIDs []string) {
	tx.Queue(`INSERT INTO automation_pending_stops (hold_id, device_ids) VALUES ($1, $2::text::jsonb)`, h.ID, convert.JSONText(deviceIDs))
}

const (
	// A batch of nothing but the quarantined devices $2 does not count, or one bad row would stall its shard.
	holdBatchesOfShard = `FROM automation_hold_batches batch WHERE shard = $1 AND NOT device_ids <@ to_jsonb($2::text[])`

	// What somebody has just ordered goes before what was planned, which may be a whole calendar.
	selectNextHoldBatch = `
		SELECT id, hold_id, device_ids ` + holdBatchesOfShard + `
		ORDER BY (SELECT ARRAY[stop OR command_type <> '', starts_at IS NULL] FROM automation_holds WHERE id = batch.hold_id) DESC, id LIMIT 1`
)

// PassTx is ShardTx for the leader's pass. It tells work whether a hold has devices of the shard to reach, besides those in skip.
func PassTx(ctx context.Context, db *postgres.DB, shard int16, skip []string, work func(tx *postgres.Tx, holdPending bool) error) error {
	var pending bool

	batch := postgres.IndexedBatch()
	batch.Queue(shareLock, passLock)
	batch.Queue(lockShard, shard)
	postgres.CollectRow(batch.Queue(`SELECT EXISTS (SELECT `+holdBatchesOfShard+`)`, shard, notNil(skip)), &pending)

	return db.TxStarting(ctx, batch, func(tx *postgres.Tx) error { return work(tx, pending) })
}

// Finish takes devices off the batch. Only the shard's own loop changes a batch, so the copy in memory is current.
func (b *HoldBatch) Finish(tx *postgres.Tx, deviceIDs []string) {
	done := slices.Sorted(slices.Values(deviceIDs))

	left := list.Filter(b.DeviceIDs, func(id string) bool {
		_, found := slices.BinarySearch(done, id)

		return !found
	})

	if len(left) == 0 {
		tx.Queue(`DELETE FROM automation_hold_batches WHERE id = $1`, b.ID)
	} else {
		tx.Queue(`UPDATE automation_hold_batches SET device_ids = $2::text::jsonb WHERE id = $1`, b.ID, convert.JSONText(left))
	}

	tx.AfterCommit(func() { b.DeviceIDs = left })
}

// CountCommanded adds to the devices that a hold's commands have reached. All shards share that row, so it is locked last.
func CountCommanded(tx *postgres.Tx, holdID int64, count int) {
	if count > 0 {
		tx.AtCommit(`UPDATE automation_holds SET commanded_count = commanded_count + $2 WHERE id = $1`, holdID, count)
	}
}
