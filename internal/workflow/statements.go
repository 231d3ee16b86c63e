package workflow

import (
	"github.com/dakik-dev/dakik/ent"
)

// The set-based statements. Send those that are run for each step in a postgres.IndexedBatch, or after one.

// locking returns the executions that a locking subquery finds, up to the first that takes them past $1 bytes.
func locking(subquery string) string {
	return `
		SELECT e.id, e.workflow_id, e.version, e.input, e.scheduled_at, coalesce(e.schedule_id, 0), coalesce(e.previous_id, 0),
			e.created_at, e.status, e.progress, e.outputs, e.work_ns, e.saved_work_ns, e.ended_at, e.size,
			(SELECT paused FROM workflows WHERE id = e.workflow_id)
		FROM (SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS bytes_before FROM (` + subquery + `) locked) e
		WHERE bytes_before < $1`
}

func executionFields(row *ent.Execution, paused *bool) []any {
	return []any{
		&row.ID, &row.WorkflowID, &row.Version, (*[]byte)(&row.Input), &row.ScheduledAt, &row.ScheduleID, &row.PreviousID,
		&row.CreatedAt, (*string)(&row.Status), (*[]byte)(&row.Progress), (*[]byte)(&row.Outputs), (*int64)(&row.Work),
		(*int64)(&row.SavedWork), &row.EndedAt, &row.Size, paused,
	}
}

var (
	// Whoever waits for locks takes them in the order of the ids.
	lockByID = locking(`SELECT * FROM workflow_executions WHERE id = ANY ($2) ORDER BY id FOR NO KEY UPDATE`)

	// With no sort around it, the outer limit stops the scan, so no more rows are locked than are wanted.
	lockTasks = locking(`
		SELECT task.* FROM unnest($2::text[]) wanted (handler), LATERAL (
			SELECT * FROM workflow_executions WHERE handler = wanted.handler ORDER BY id LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED) task
		LIMIT $3`)
)

// The three statements that find the work of the timer loop.
const (
	selectOverdue = `SELECT id FROM workflow_executions WHERE wake_at <= $1 ORDER BY wake_at LIMIT $2`
	selectResumed = `
		SELECT resumed.id FROM workflows w, LATERAL (
			SELECT id FROM workflow_executions WHERE paused_workflow_id = w.id LIMIT $1) resumed
		WHERE NOT w.paused AND EXISTS (SELECT FROM workflow_executions WHERE paused_workflow_id IS NOT NULL)
		LIMIT $1`
	selectNextWake = `SELECT (SELECT wake_at FROM workflow_executions WHERE wake_at > $1 ORDER BY wake_at LIMIT 1)`
)

const (
	selectUnsent    = `SELECT id FROM workflow_executions WHERE run_id = 0 LIMIT $1`
	selectCommanded = `SELECT run_id, id FROM workflow_executions WHERE run_id > $1 ORDER BY run_id LIMIT $2`
)

// The columns that change in an execution's life are $1 to $12 of both writes. Empty outputs are unchanged ones.
const (
	stateArrays = `$1::text[], $2::text[], $3::text[], $4::bigint[], $5::bigint[], $6::timestamptz[],
		$7::text[], $8::int[], $9::text[], $10::timestamptz[], $11::bigint[], $12::bigint[]`
	stateColumns = `outputs, status, progress, work_ns, saved_work_ns, ended_at, step, size, handler, wake_at, run_id, paused_workflow_id`
	stateValues  = `new.status, new.progress::json, new.work_ns, new.saved_work_ns, new.ended_at,
		new.step, new.size, nullif(new.handler, ''), new.wake_at, new.run_id, nullif(new.paused_workflow_id, 0)`
)

const updateExecutions = `
	UPDATE workflow_executions e SET (` + stateColumns + `) = (coalesce(nullif(new.outputs, '')::json, e.outputs), ` + stateValues + `)
	FROM unnest(` + stateArrays + `, $13::bigint[]) new (` + stateColumns + `, id)
	WHERE e.id BETWEEN new.id AND new.id`

// The ids rise in the order of the arrays.
const insertExecutions = `
	INSERT INTO workflow_executions (` + stateColumns + `, workflow_id, version, input, scheduled_at, schedule_id, previous_id, created_at)
	SELECT nullif(new.outputs, '')::json, ` + stateValues + `,
		new.workflow_id, new.version, new.input::json, new.scheduled_at, nullif(new.schedule_id, 0), nullif(new.previous_id, 0), $19
	FROM unnest(` + stateArrays + `, $13::bigint[], $14::int[], $15::text[], $16::timestamptz[], $17::bigint[], $18::bigint[])
		new (` + stateColumns + `, workflow_id, version, input, scheduled_at, schedule_id, previous_id)
	RETURNING id`

const insertTransitions = `
	INSERT INTO workflow_transitions (execution_id, number, step, undo, attempt, redrive, waited_ns, work_ns, started_at, ended_at,
		outcome, gave_up, run_id, command, output, error)
	SELECT execution_id, number, step, undo, attempt, redrive, waited_ns, work_ns, started_at, ended_at,
		outcome, gave_up, nullif(run_id, 0), nullif(command, '')::json, nullif(output, '')::json, nullif(error, '')::jsonb
	FROM unnest($1::bigint[], $2::int[], $3::text[], $4::boolean[], $5::int[], $6::int[], $7::bigint[], $8::bigint[],
			$9::timestamptz[], $10::timestamptz[], $11::text[], $12::boolean[], $13::bigint[], $14::text[], $15::text[], $16::text[])
		new (execution_id, number, step, undo, attempt, redrive, waited_ns, work_ns, started_at, ended_at,
			outcome, gave_up, run_id, command, output, error)`

const recordLateResult = `
	UPDATE workflow_transitions SET late_result = $3::text::json
	WHERE execution_id = $1 AND number = $2 AND outcome = 'timed_out' AND run_id IS NULL AND late_result IS NULL`

// The columns that are cleared come back from the progress, once that can be read.
const setAside = `UPDATE workflow_executions SET handler = NULL, run_id = NULL, paused_workflow_id = NULL, wake_at = $2 WHERE id = $1`

// The schedules that may start an occurrence at $1.
const selectStartableSchedules = `
	SELECT s.id FROM workflow_schedules s
	WHERE next_at <= $1 AND NOT (SELECT paused FROM workflows WHERE id = s.workflow_id) AND (allow_overlap OR NOT EXISTS (
		SELECT FROM workflow_executions WHERE schedule_id = s.id AND status = ANY ('{running,compensating}') OFFSET 0))
	ORDER BY next_at LIMIT $2`

const selectNextOccurrence = `SELECT (SELECT next_at FROM workflow_schedules WHERE next_at > $1 ORDER BY next_at LIMIT 1)`

// The executions of workflow $1, of version $2 if that is not 0, that started between $3 and $4.
const chosenExecutions = `e.workflow_id = $1 AND $2 IN (0, e.version)
	AND e.created_at >= coalesce($3::timestamptz, '-infinity') AND e.created_at < coalesce($4::timestamptz, 'infinity')`

// Sums of time are in microseconds, since those of many long executions overflow as nanoseconds.
const sumExecutions = `
	SELECT status, count(*), (sum(work_ns) / 1000)::bigint, (sum(saved_work_ns) / 1000)::bigint, sum(wall)::bigint, max(wall)::bigint
	FROM workflow_executions e,
		LATERAL (SELECT greatest(0, extract(epoch FROM coalesce(ended_at, $5) - created_at) * 1e6)) took (wall)
	WHERE ` + chosenExecutions + ` GROUP BY status`

const sumTransitions = `
	SELECT t.step, t.undo, count(DISTINCT e.id), count(*), count(*) FILTER (WHERE outcome = 'succeeded'),
		count(*) FILTER (WHERE outcome IN ('failed', 'timed_out')), (sum(t.work_ns) / 1000)::bigint
	FROM workflow_executions e JOIN workflow_transitions t ON t.execution_id = e.id
	WHERE ` + chosenExecutions + ` GROUP BY t.step, t.undo ORDER BY t.step`

// Each run of attempts at one of the steps $2 that has a failure in it. The others come out alike under any policy.
const selectStreaks = `
	SELECT t.step, array_agg(coalesce(error ->> 'code', '') ORDER BY number), array_agg(t.work_ns ORDER BY number), bool_or(gave_up)
	FROM workflow_executions e JOIN workflow_transitions t ON t.execution_id = e.id
	WHERE e.workflow_id = $1 AND t.step = ANY ($2) AND NOT undo
	GROUP BY e.id, t.redrive, t.step HAVING bool_or(error IS NOT NULL)`
