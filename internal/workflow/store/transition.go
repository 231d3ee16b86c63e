package store

import (
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/ent/transition"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

type transitionRow struct {
	*machine.Transition

	executionID int64
}

var transitionColumns = bulkColumns[transitionRow]{
	bulk("execution_id", "bigint", asIs, func(t transitionRow) int64 { return t.executionID }),
	bulk("number", "int", asIs, func(t transitionRow) int32 { return t.Number }),
	bulk("step", "text", asIs, func(t transitionRow) string { return t.Step }),
	bulk("undo", "boolean", orFalse, func(t transitionRow) bool { return t.Undo }),
	bulk("attempt", "int", orZero, func(t transitionRow) int32 { return t.Attempt }),
	bulk("redrive", "int", orZero, func(t transitionRow) int32 { return t.Redrive }),
	bulk("waited_ns", "bigint", orZero, func(t transitionRow) int64 { return int64(t.Waited) }),
	bulk("work_ns", "bigint", orZero, func(t transitionRow) int64 { return int64(t.Work) }),
	bulk("started_at", "timestamptz", asIs, func(t transitionRow) pgtype.Timestamptz { return postgres.Instant(&t.StartedAt) }),
	bulk("ended_at", "timestamptz", asIs, func(t transitionRow) pgtype.Timestamptz { return postgres.Instant(&t.EndedAt) }),
	bulk("outcome", "text", asIs, func(t transitionRow) string { return string(t.Outcome) }),
	bulk("gave_up", "boolean", orFalse, func(t transitionRow) bool { return t.GaveUp }),
	bulk("run_id", "bigint", nullIfZero, func(t transitionRow) int64 { return t.RunID }),
	bulk("command", "text", asJSON, func(t transitionRow) string { return string(t.Command) }),
	bulk("output", "text", asJSON, func(t transitionRow) string { return string(t.Output) }),
	bulk("input", "text", asJSON, func(t transitionRow) string { return string(t.Input) }),
	bulk("answer", "text", asJSON, func(t transitionRow) string { return convert.OptionalJSONText(t.Answer) }),
	bulk("error", "text", asJSONB, func(t transitionRow) string { return convert.OptionalJSONText(t.Error) }),
}

var insertTransitions = transitionColumns.insertInto(transition.Table)

// Only the first late result is kept, and only for a task that timed out. Any other is a repeat.
const recordLateResult = `
	UPDATE workflow_transitions SET late_result = $3::text::json
	WHERE execution_id = $1 AND number = $2 AND outcome = 'timed_out' AND run_id IS NULL AND late_result IS NULL`

// saveTransitions writes the late results last, since one may be for an attempt that has only just timed out.
func saveTransitions(tx *postgres.Tx, executions []*machine.Execution) {
	var rows []transitionRow

	for _, e := range executions {
		for _, ended := range e.Ended {
			rows = append(rows, transitionRow{ended, e.ID})
		}
	}

	if len(rows) > 0 {
		tx.AtCommit(insertTransitions, transitionColumns.args(rows)...)
	}

	for _, e := range executions {
		for _, late := range e.LateResults {
			tx.AtCommit(recordLateResult, e.ID, late.Number, convert.JSONText(column.LateResult{At: e.Now, Output: late.Output, Error: late.Failure}))
		}
	}
}
