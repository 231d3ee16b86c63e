package store

import (
	"context"
	"slices"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const runColumns = `
	r.id, r.job_id, r.device_id, r.scheduled_at, r.idempotency_key, r.trace_id, r.origin, r.command_type,
	r.command_payload, r.priority, r.retry, r.ack_timeout_ns, r.send_by, r.trigger_type, r.status, r.attempt,
	r.attempts, r.sent_at, r.next_attempt_at, r.wake_at, coalesce(r.error_code, ''), coalesce(r.error_message, ''),
	r.outcome_unknown, r.missed_count, r.created_at, r.updated_at, r.safe, coalesce(r.hold_id, 0),
	r.deadline, r.limit_wait, r.adjustment,
	coalesce((SELECT address FROM automation_devices WHERE id = r.device_id), r.device_id)`

func runFields(r *run.Run) []any {
	return []any{
		&r.ID, &r.JobID, &r.DeviceID, &r.ScheduledAt, &r.IdempotencyKey, &r.TraceID, (*string)(&r.Origin), &r.CommandType,
		(*[]byte)(&r.CommandPayload), &r.Priority, &r.Retry, (*int64)(&r.AckTimeout), &r.SendBy, (*string)(&r.Trigger),
		(*string)(&r.Status), &r.Attempt, &r.Attempts, &r.SentAt, &r.NextAttemptAt, &r.WakeAt, &r.ErrorCode, &r.ErrorMessage,
		&r.OutcomeUnknown, &r.MissedCount, &r.CreatedAt, &r.UpdatedAt, &r.Safe, &r.HoldID,
		&r.Deadline, &r.LimitWait, &r.Adjustment, &r.Address,
	}
}

const (
	selectRuns     = `SELECT ` + runColumns + ` FROM automation_job_runs r WHERE ` + visible + ` AND id = ANY `
	selectRunsByID = selectRuns + `($1)`
)

// LoadRuns returns those of the runs that exist, by id.
func LoadRuns(ctx context.Context, from Sender, ids []int64) (map[int64]*run.Run, error) {
	batch := postgres.IndexedBatch()
	runs := queueRunsByID(batch, ids)

	return runs, from.Send(ctx, batch)
}

// queueRunsByID returns a map that is filled when the batch is sent.
func queueRunsByID(batch *pgx.Batch, ids []int64) map[int64]*run.Run {
	runs := make(map[int64]*run.Run, len(ids))

	batch.Queue(selectRunsByID, ids).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows, runFields, func(r *run.Run) { runs[r.ID] = r })
	})

	return runs
}

// ListRuns returns the first runs that Ent's filters and order select.
func ListRuns(ctx context.Context, from Sender, limit int, options ...predicate.JobRun) (runs []*run.Run, err error) {
	options = append(slices.Clip(options), func(selector *entsql.Selector) { selector.Where(entsql.ExprP(visible)) })

	batch := &pgx.Batch{}
	postgres.Collect(queueFiltered(batch, jobrun.Table, runColumns, limit, options), &runs, runFields)

	err = from.Send(ctx, batch)

	return runs, err
}

// ShardRuns is one shard's part of some runs.
type ShardRuns struct {
	Shard int16
	IDs   []int64
}

const selectShardsOfRuns = `SELECT shard, array_agg(id) FROM automation_job_runs WHERE id = ANY ($1) GROUP BY shard`

// GroupByShard sorts those of the runs that exist into their shards.
func GroupByShard(ctx context.Context, from Sender, ids []int64) (groups []*ShardRuns, err error) {
	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectShardsOfRuns, ids), &groups, func(group *ShardRuns) []any { return []any{&group.Shard, &group.IDs} })

	err = from.Send(ctx, batch)

	return groups, err
}

const selectRunsNotOpen = `
	SELECT id FROM unnest($1::bigint[]) wanted (id)
	WHERE coalesce((SELECT status IN ('acked', 'failed') FROM automation_job_runs WHERE id = wanted.id), true)`

// RunsNotOpen returns those of the ids whose runs have ended, or have been purged.
func RunsNotOpen(ctx context.Context, from Sender, ids []int64) (notOpen []int64, err error) {
	batch := postgres.IndexedBatch()
	postgres.CollectColumn(batch.Queue(selectRunsNotOpen, ids), &notOpen)

	err = from.Send(ctx, batch)

	return notOpen, err
}
