package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// The columns that change in a run's life are $1 to $17 of both writes. Arrays are unnested in a select list, which
// streams them: in a FROM clause, each would first be copied into a table. An array that is left out reads as NULLs.
const (
	stateArrays = `unnest($1::text[]), unnest($2::text[]), unnest($3::int[]), unnest($4::text[]),
		unnest($5::timestamptz[]), unnest($6::timestamptz[]), unnest($7::timestamptz[]), unnest($8::text[]),
		unnest($9::text[]), unnest($10::boolean[]), unnest($11::bigint[]), unnest($12::timestamptz[]),
		unnest($13::boolean[]), unnest($14::timestamptz[]), unnest($15::bigint[]), unnest($16::timestamptz[]), unnest($17::text[])`
	stateColumns = `trigger_type, status, attempt, attempts, sent_at, next_attempt_at,
		wake_at, error_code, error_message, outcome_unknown, missed_count, updated_at, safe, send_by, hold_id, deadline, limit_wait`
	stateValues = `new.trigger_type, new.status, coalesce(new.attempt, 0), nullif(new.attempts, '')::jsonb, new.sent_at,
		new.next_attempt_at, new.wake_at, nullif(new.error_code, ''), nullif(new.error_message, ''),
		coalesce(new.outcome_unknown, false), coalesce(new.missed_count, 0), new.updated_at,
		coalesce(new.safe, false), new.send_by, nullif(new.hold_id, 0), new.deadline, nullif(new.limit_wait, '')::jsonb`
)

const updateRuns = `
	UPDATE automation_job_runs r SET (` + stateColumns + `) = (` + stateValues + `)
	FROM (SELECT ` + stateArrays + `, unnest($18::bigint[])) new (` + stateColumns + `, id)
	WHERE r.id BETWEEN new.id AND new.id`

var insertRuns = `
	INSERT INTO automation_job_runs (` + stateColumns + `,
		job_id, scheduled_at, idempotency_key, trace_id, origin, created_at,
		device_id, shard, command_type, command_payload, priority, retry, ack_timeout_ns, adjustment, preparation_id)
	SELECT ` + stateValues + `,
		new.job_id, new.scheduled_at, new.idempotency_key, new.trace_id, new.origin, new.updated_at,
		j.device_id, j.shard, j.command_type, coalesce(nullif(new.payload, '')::jsonb, j.command_payload), j.priority, j.retry,
		j.ack_timeout_ns, nullif(new.adjustment, '')::jsonb, $25
	FROM (
		SELECT ` + stateArrays + `, unnest($18::bigint[]), unnest($19::timestamptz[]),
			unnest($20::text[]), unnest($21::text[]), unnest($22::text[]), unnest($23::text[]), unnest($24::text[])
	) new (` + stateColumns + `, job_id, scheduled_at, idempotency_key, trace_id, origin, payload, adjustment),
		LATERAL (` + newest("*", "automation_jobs", "new.job_id") + `) j
	RETURNING idempotency_key, id`

// SaveRuns updates the stored runs, and inserts the new ones. Only those, which get their ids, cost a round trip.
func SaveRuns(ctx context.Context, tx *postgres.Tx, runs []*run.Run) error {
	// The index of runs in flight is checked row by row, so a device must be freed before it is taken.
	queueUpdate(tx, list.Filter(runs, func(r *run.Run) bool { return r.ID != 0 && !r.InFlight() }))
	queueUpdate(tx, list.Filter(runs, func(r *run.Run) bool { return r.ID != 0 && r.InFlight() }))

	return insert(ctx, tx, list.Filter(runs, func(r *run.Run) bool { return r.ID == 0 }), nil)
}

func queueUpdate(tx *postgres.Tx, runs []*run.Run) {
	if len(runs) > 0 {
		tx.Queue(updateRuns, append(stateOf(runs), postgres.Array(runs, func(r *run.Run) int64 { return r.ID }))...)
	}
}

// insert gives the runs their ids.
func insert(ctx context.Context, tx *postgres.Tx, runs []*run.Run, preparationID *int64) error {
	if len(runs) == 0 {
		return nil
	}

	ids := make(map[string]int64, len(runs))

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(insertRuns, append(stateOf(runs),
		postgres.Array(runs, func(r *run.Run) int64 { return r.JobID }),
		postgres.Array(runs, func(r *run.Run) pgtype.Timestamptz { return postgres.Instant(&r.ScheduledAt) }),
		postgres.Array(runs, func(r *run.Run) string { return r.IdempotencyKey }),
		postgres.Array(runs, func(r *run.Run) string { return r.TraceID }),
		postgres.Array(runs, func(r *run.Run) string { return string(r.Origin) }),
		postgres.Array(runs, adjustedPayload),
		postgres.Array(runs, func(r *run.Run) string { return convert.OptionalJSONText(r.Adjustment) }),
		preparationID,
	)...), ids)

	err := tx.Send(ctx, batch)

	for _, r := range runs {
		r.ID = ids[r.IdempotencyKey]
	}

	return err
}

// adjustedPayload is empty for a run that has its job's.
func adjustedPayload(r *run.Run) string {
	if r.Adjustment == nil {
		return ""
	}

	return string(r.CommandPayload)
}

// stateOf returns the arguments for stateColumns.
func stateOf(runs []*run.Run) []any {
	return []any{
		postgres.Array(runs, func(r *run.Run) string { return string(r.Trigger) }),
		postgres.Array(runs, func(r *run.Run) string { return string(r.Status) }),
		postgres.Array(runs, func(r *run.Run) int32 { return r.Attempt }),
		postgres.Array(runs, func(r *run.Run) string { return listJSON(r.Attempts) }),
		postgres.Array(runs, func(r *run.Run) pgtype.Timestamptz { return postgres.Instant(r.SentAt) }),
		postgres.Array(runs, func(r *run.Run) pgtype.Timestamptz { return postgres.Instant(r.NextAttemptAt) }),
		postgres.Array(runs, func(r *run.Run) pgtype.Timestamptz { return postgres.Instant(r.WakeAt) }),
		postgres.Array(runs, func(r *run.Run) string { return r.ErrorCode }),
		postgres.Array(runs, func(r *run.Run) string { return r.ErrorMessage }),
		postgres.Array(runs, func(r *run.Run) bool { return r.OutcomeUnknown }),
		postgres.Array(runs, func(r *run.Run) int64 { return r.MissedCount }),
		postgres.Array(runs, func(r *run.Run) pgtype.Timestamptz { return postgres.Instant(&r.UpdatedAt) }),
		postgres.Array(runs, func(r *run.Run) bool { return r.Safe }),
		postgres.Array(runs, func(r *run.Run) pgtype.Timestamptz { return postgres.Instant(r.SendBy) }),
		postgres.Array(runs, func(r *run.Run) int64 { return r.HoldID }),
		postgres.Array(runs, func(r *run.Run) pgtype.Timestamptz { return postgres.Instant(r.Deadline) }),
		postgres.Array(runs, func(r *run.Run) string { return convert.OptionalJSONText(r.LimitWait) }),
	}
}
