package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/stats"
)

// Filter chooses executions of a workflow. Its other fields are optional.
type Filter struct {
	WorkflowID                 int64
	Version                    int32
	StartedFrom, StartedBefore *time.Time
}

const matchesFilter = `e.workflow_id = $1 AND $2 IN (0, e.version)
	AND e.created_at >= coalesce($3::timestamptz, '-infinity') AND e.created_at < coalesce($4::timestamptz, 'infinity')`

// Sums of time are in microseconds, since those of many long executions overflow as nanoseconds.
const sumExecutions = `
	SELECT status, count(*), (sum(work_ns) / 1000)::bigint, (sum(saved_work_ns) / 1000)::bigint, sum(wall)::bigint, max(wall)::bigint
	FROM workflow_executions e,
		LATERAL (SELECT greatest(0, extract(epoch FROM coalesce(ended_at, $5) - created_at) * 1e6)) took (wall)
	WHERE ` + matchesFilter + ` GROUP BY status`

const sumTransitions = `
	SELECT t.step, t.undo, count(DISTINCT e.id), count(*), count(*) FILTER (WHERE outcome = 'succeeded'),
		count(*) FILTER (WHERE outcome IN ('failed', 'timed_out')), (sum(t.work_ns) / 1000)::bigint
	FROM workflow_executions e JOIN workflow_transitions t ON t.execution_id = e.id
	WHERE ` + matchesFilter + ` GROUP BY t.step, t.undo ORDER BY t.step`

// Totals sums up executions and their transitions. One that has not ended counts up to now.
func (s *Store) Totals(ctx context.Context, filter Filter, now time.Time) (totals stats.Totals, err error) {
	args, statements := []any{filter.WorkflowID, filter.Version, filter.StartedFrom, filter.StartedBefore}, &pgx.Batch{}

	postgres.Collect(statements.Queue(sumExecutions, append(args, now)...), &totals.Statuses, func(t *stats.StatusTotals) []any {
		return []any{&t.Status, &t.Count, &t.Work, &t.SavedWork, &t.Wall, &t.Longest}
	})
	postgres.Collect(statements.Queue(sumTransitions, args...), &totals.Steps, func(t *stats.StepTotals) []any {
		return []any{&t.Name, &t.Undo, &t.Reached, &t.Attempts, &t.Successes, &t.Failures, &t.Work}
	})

	err = s.db.Send(ctx, statements)

	return totals, err
}

const selectFailedAttempts = `
	SELECT t.step, array_agg(coalesce(error ->> 'code', '') ORDER BY number), array_agg(t.work_ns ORDER BY number), bool_or(gave_up)
	FROM workflow_executions e JOIN workflow_transitions t ON t.execution_id = e.id
	WHERE e.workflow_id = $1 AND t.step = ANY ($2) AND NOT undo
	GROUP BY e.id, t.redrive, t.step HAVING bool_or(error IS NOT NULL)`

// AddAttempts adds a workflow's attempts on record to effect. It leaves out the steps that succeeded at once, which
// come out alike under any policy.
func (s *Store) AddAttempts(ctx context.Context, workflowID int64, effect *stats.Effect) error {
	steps := effect.Steps()
	if len(steps) == 0 {
		return nil
	}

	statements := &pgx.Batch{}
	statements.Queue(selectFailedAttempts, workflowID, steps).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows, func(a *stats.Attempts) []any { return []any{&a.Step, &a.Codes, &a.Works, &a.GaveUp} }, effect.Add)
	})

	return s.db.Send(ctx, statements)
}
