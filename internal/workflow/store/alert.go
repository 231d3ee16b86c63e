package store

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Stuck is an execution that waits for an operator.
type Stuck struct {
	column.Failure

	ID, WorkflowID        int64
	Version               int32
	Workflow, Key, Status string
}

const selectStuck = `
	SELECT id, workflow_id, version, (SELECT name FROM workflows WHERE id = e.workflow_id), coalesce(key, ''), status, step, error_code,
		coalesce(progress -> 'undo_error' ->> 'message', progress -> 'error' ->> 'message', '')
	FROM workflow_executions e WHERE status = ANY ('{held,compensation_failed}')`

// StuckExecutions returns all that are held, or cannot finish their undo.
func (s *Store) StuckExecutions(ctx context.Context) (stuck []*Stuck, err error) {
	statements := postgres.IndexedBatch()
	postgres.Collect(statements.Queue(selectStuck), &stuck, func(e *Stuck) []any {
		return []any{&e.ID, &e.WorkflowID, &e.Version, &e.Workflow, &e.Key, &e.Status, &e.Step, &e.Code, &e.Message}
	})

	err = s.db.Send(ctx, statements)

	return stuck, err
}

// A failure's key is its execution and the microsecond of its ending.
const selectRedriven = `
	SELECT failed.key, true FROM (SELECT unnest($1::text[]), unnest($2::bigint[])) failed (key, id)
	WHERE (SELECT failed.key IS DISTINCT FROM id || '/' || (extract(epoch FROM ended_at) * 1000000)::bigint FROM workflow_executions WHERE id = failed.id)`

// Redriven returns the keys of the items whose executions have moved on from their failures. One that has been purged has not.
func (s *Store) Redriven(ctx context.Context, failed []cause.Item) (map[string]bool, error) {
	keys := map[string]bool{}

	statements := postgres.IndexedBatch()
	postgres.CollectPairs(statements.Queue(selectRedriven, cause.Keys(failed), cause.RecordIDs(failed)), keys)

	return keys, s.db.Send(ctx, statements)
}

// It skips through the queue's index to each handler. A worker that is busy with the same step polls for no more.
const selectUnpolled = `
	WITH RECURSIVE queued AS (
		SELECT min(handler) AS handler FROM workflow_executions WHERE handler > ''
		UNION ALL
		SELECT (SELECT min(handler) FROM workflow_executions WHERE handler > queued.handler) FROM queued WHERE handler IS NOT NULL
	), idle AS MATERIALIZED (
		SELECT handler FROM queued WHERE (SELECT polled_at > $2 FROM workflow_handlers WHERE name = queued.handler) IS NOT TRUE
	), unpolled AS MATERIALIZED (
		SELECT first.handler, id, workflow_id, status, step FROM idle, LATERAL (
			SELECT * FROM workflow_executions WHERE handler = idle.handler AND workflow_id NOT IN (SELECT id FROM workflows WHERE paused)
			ORDER BY priority, id LIMIT 1) first
		WHERE (progress ->> 'since')::timestamptz <= $1 OR first.handler = ANY ($3)
	)
	SELECT handler, id FROM unpolled u WHERE NOT EXISTS (
		SELECT FROM workflow_executions WHERE workflow_id = u.workflow_id AND status = u.status AND step = u.step
			AND CASE WHEN handler IS NULL THEN progress ->> 'awaiting' = 'result' END OFFSET 0)`

// UnpolledHandlers returns those that no worker has polled for after an instant, each with the execution whose task is first,
// leaving out paused workflows. That must have waited since another instant, unless the handler is among the known.
func (s *Store) UnpolledHandlers(ctx context.Context, waitingSince, polledAfter time.Time, known []string) (map[string]int64, error) {
	handlers := map[string]int64{}

	statements := postgres.IndexedBatch()
	postgres.CollectPairs(statements.Queue(selectUnpolled, waitingSince, polledAfter, known), handlers)

	return handlers, s.db.Send(ctx, statements)
}

// An occurrence that waits is missed in the end, and next_at moves on. So the schedule's last missed ones count too.
const selectBlockedSchedules = `
	SELECT s.id, w.name FROM workflow_schedules s, LATERAL (SELECT name, paused FROM workflows WHERE id = s.workflow_id OFFSET 0) w
	WHERE NOT w.paused AND (s.id = ANY ($2) AND s.next_at <= $1 OR NOT s.allow_overlap AND EXISTS (
		SELECT FROM (
			SELECT CASE WHEN previous_id IS NULL THEN created_at ELSE scheduled_at END FROM workflow_executions
			WHERE schedule_id = s.id AND status = ANY ('{running,compensating}') OFFSET 0) under_way (since)
		WHERE since <= $1 AND (s.next_at <= $1 OR (
			SELECT recorded_at > since AND first_at <= $1 FROM workflow_missed_occurrences
			WHERE workflow_id = s.workflow_id AND schedule_id = s.id ORDER BY workflow_id DESC, id DESC LIMIT 1))))`

// BlockedSchedules returns, each with its workflow's name, those that have been kept from starting since an instant: by an execution
// of theirs, or by being among the unreadable. A pause is somebody's decision.
func (s *Store) BlockedSchedules(ctx context.Context, since time.Time, unreadable []int64) (map[int64]string, error) {
	schedules := map[int64]string{}

	statements := postgres.IndexedBatch()
	postgres.CollectPairs(statements.Queue(selectBlockedSchedules, since, unreadable), schedules)

	return schedules, s.db.Send(ctx, statements)
}
