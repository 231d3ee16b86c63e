package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// A hold that awaits its start has no selectors, and has reached no device.

const (
	selectHoldToStart  = selectHolds + `(ARRAY(SELECT id FROM automation_holds WHERE awaits_start AND starts_at <= $1 ORDER BY starts_at, id LIMIT 1))`
	selectNextStart    = `SELECT (SELECT starts_at FROM automation_holds WHERE awaits_start ORDER BY starts_at LIMIT 1)`
	selectStartedEarly = selectHolds + `(ARRAY(SELECT id FROM automation_holds WHERE NOT awaits_start AND starts_at > $1))`

	forgetHold = `
		UPDATE automation_device_states SET hold_ids = jsonb_path_query_array(hold_ids, '$[*] ? (@ != $id)', jsonb_build_object('id', $1::bigint))
		WHERE hold_ids @> to_jsonb($1::bigint)`
)

// HoldToStart returns the first that awaits a start which has come, released or not, or nil.
func HoldToStart(ctx context.Context, from Sender, now time.Time) (*run.Hold, error) {
	return readHold(ctx, from, selectHoldToStart, now)
}

// HoldsStartedEarly returns those that have been started, although their start is after an instant.
func HoldsStartedEarly(ctx context.Context, from Sender, instant time.Time) ([]*run.Hold, error) {
	return readHolds(ctx, from, selectStartedEarly, instant)
}

func readHold(ctx context.Context, from Sender, statement string, argument any) (*run.Hold, error) {
	holds, err := readHolds(ctx, from, statement, argument)
	if err != nil || len(holds) == 0 {
		return nil, err
	}

	return holds[0], nil
}

func readHolds(ctx context.Context, from Sender, statement string, argument any) (holds []*run.Hold, err error) {
	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(statement, argument), &holds, holdFields)

	err = from.Send(ctx, batch)

	return holds, err
}

// MarkStarted needs every shard locked.
func MarkStarted(tx *postgres.Tx, h *run.Hold) {
	IndexHold(tx, h)
	tx.AtCommit(`UPDATE automation_holds SET awaits_start = false WHERE id = $1`, h.ID)
}

// UndoStart has a hold await its start again, and its devices forget it. It needs every shard locked.
func UndoStart(tx *postgres.Tx, holdID int64) {
	tx.Queue(`DELETE FROM automation_hold_selectors WHERE hold_id = $1`, holdID)
	tx.Queue(`DELETE FROM automation_hold_batches WHERE hold_id = $1`, holdID)
	tx.Queue(forgetHold, holdID)
	tx.AtCommit(`UPDATE automation_holds SET awaits_start = true, commanded_count = 0 WHERE id = $1`, holdID)
	NotifyAllShards(tx)
}

// NotifyAllShards has the leader look again at when it must wake.
func NotifyAllShards(tx *postgres.Tx) {
	for _, shard := range AllShards() {
		tx.Notify(Topic(shard))
	}
}
