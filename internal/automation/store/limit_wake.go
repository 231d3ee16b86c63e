package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const selectFirstWakeup = `SELECT (SELECT wake_at FROM automation_limit_wakeups ORDER BY wake_at LIMIT 1)`

// wake returns a statement that has the leader look at those of some groups that have a line. Any shard's loop will do so.
func wake(groups, at string) string {
	return `
		WITH added AS (
			INSERT INTO automation_limit_wakeups (limit_id, group_key, wake_at) SELECT g.limit_id, g.group_key, ` + at + ` FROM ` + groups + `,
				LATERAL (SELECT FROM automation_limit_waiters WHERE ` + ofGroup + ` LIMIT 1) line
			RETURNING id)
		SELECT pg_notify('` + postgres.Channel + `', '` + topicPrefix + `0') WHERE EXISTS (SELECT FROM added)`
}

var (
	wakeGroups       = wake(eachGroup, "$3")
	wakeGroupsLater  = wake(`unnest($1::bigint[], $2::text[], $3::timestamptz[]) g (limit_id, group_key, wake_at)`, "g.wake_at")
	wakeLinesOfRuns  = wake(`(SELECT DISTINCT limit_id, group_key FROM automation_limit_waiters WHERE run_id = ANY ($1)) g`, "$2")
	wakeLinesOfLimit = wake(`(SELECT DISTINCT limit_id, group_key FROM automation_limit_waiters WHERE $1::bigint IN (0, limit_id)) g`, "$2")
	wakePlaces       = wake(`(SELECT DISTINCT limit_id, group_key FROM automation_limit_places WHERE device_id = ANY ($1)) g`, "$2")
)

// WakeGroups hands the groups' lines to the leader.
func WakeGroups(tx *postgres.Tx, groups []column.Group, now time.Time) {
	if len(groups) > 0 {
		tx.Queue(wakeGroups, append(groupArrays(groups), now)...)
	}
}

// WakeLinesOf is WakeGroups for the lines in which some runs stood before this transaction changed them.
func WakeLinesOf(tx *postgres.Tx, runs []*run.Run, now time.Time) {
	tx.Queue(wakeLinesOfRuns, list.Map(runs, func(r *run.Run) int64 { return r.ID }), now)
}

// WakePlacesOf is WakeGroups for those in which some devices have places.
func WakePlacesOf(tx *postgres.Tx, deviceIDs []string, now time.Time) {
	tx.Queue(wakePlaces, deviceIDs, now)
}

// WakeLimit is WakeGroups for all of a limit's groups or, with 0, of every limit's.
func WakeLimit(tx *postgres.Tx, limitID int64, now time.Time) {
	tx.Queue(wakeLinesOfLimit, limitID, now)
}

// ClearWakeups deletes all those of the groups.
func ClearWakeups(tx *postgres.Tx, groups []column.Group) {
	tx.Queue(`DELETE FROM automation_limit_wakeups WHERE id = ANY (ARRAY(
		SELECT id FROM `+eachGroup+`, LATERAL (SELECT id FROM automation_limit_wakeups WHERE `+ofGroup+` OFFSET 0) wakeup))`, groupArrays(groups)...)
}

// AddWakeups is WakeGroups with a time for each.
func AddWakeups(tx *postgres.Tx, wakeups ...*Wakeup) {
	if len(wakeups) > 0 {
		tx.Queue(wakeGroupsLater, append(groupArrays(list.Map(wakeups, func(w *Wakeup) column.Group { return w.Group })),
			list.Map(wakeups, func(w *Wakeup) time.Time { return w.At }))...)
	}
}

// Wakeup says since when a group's line has needed a look.
type Wakeup struct {
	column.Group

	At time.Time
}

// A job or a run that fell due before a wake-up may belong at the head of the line, so the wake-up waits until their shards have
// come to them. A run that a caller has woken says in updated_at since when.
var selectDueWakeups = `
	SELECT limit_id, group_key, wake_at FROM automation_limit_wakeups
	WHERE wake_at <= $2 AND wake_at < (
		SELECT coalesce(min(since), 'infinity') FROM unnest($1::smallint[]) shards (id), LATERAL (
			(SELECT next_run_at FROM automation_jobs
			WHERE shard = shards.id AND next_run_at > $5 AND next_run_at <= $2 AND device_id <> ALL ($3::text[]) ORDER BY next_run_at LIMIT 1)
			UNION ALL
			(SELECT greatest(wake_at, updated_at) FROM (` + wokenInShard("shards.id") + ` LIMIT 100) woken)) due (since))
	ORDER BY wake_at LIMIT $4`

// DueWakeups returns the oldest that the leader can act on, one for each group. There are none while a hold has devices to
// reach. The devices in skip count for nothing. It needs no lock.
func DueWakeups(ctx context.Context, from Sender, skip []string, within Period, now time.Time) ([]*Wakeup, error) {
	var (
		wakeups     []*Wakeup
		holdPending bool
	)

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectDueWakeups, AllShards(), now, notNil(skip), BatchSize, within.After), &wakeups,
		func(w *Wakeup) []any { return []any{&w.LimitID, &w.Key, &w.At} })
	postgres.CollectRow(batch.Queue(selectAnyHoldPending, notNil(skip), now), &holdPending)

	if err := from.Send(ctx, batch); err != nil || holdPending {
		return nil, err
	}

	seen := map[column.Group]bool{}

	return list.Filter(wakeups, func(w *Wakeup) bool {
		first := !seen[w.Group]
		seen[w.Group] = true

		return first
	}), nil
}

const selectAnyHoldPending = `
	SELECT EXISTS (SELECT FROM automation_hold_batches WHERE NOT device_ids <@ to_jsonb($1::text[]))
		OR EXISTS (SELECT FROM automation_holds WHERE awaits_start AND starts_at <= $2)`

// LinesTx is PassTx for a pass over the lines of groups, which has every shard locked.
func LinesTx(ctx context.Context, db *postgres.DB, work func(*postgres.Tx) error) error {
	batch := &pgx.Batch{}
	batch.Queue(shareLock, passLock)
	batch.QueuedQueries = append(batch.QueuedQueries, shardLocks(AllShards()...).QueuedQueries...)

	return db.TxStarting(ctx, batch, work)
}
