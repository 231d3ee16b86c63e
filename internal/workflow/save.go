package workflow

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// idleRepeatDelay keeps a loop whose steps are all skipped from spinning.
const idleRepeatDelay = time.Minute

// save writes the executions that have changed, and their effects. Unless some are new or stop a run, it all travels
// with the commit.
func (s *Service) save(ctx context.Context, tx *postgres.Tx, machines []*machine, now time.Time) error {
	machines = list.Filter(machines, func(m *machine) bool { return m.changed })

	if stored := list.Filter(machines, func(m *machine) bool { return m.row.ID != 0 }); len(stored) > 0 {
		tx.AtCommit(updateExecutions, append(stateOf(stored), list.Map(stored, func(m *machine) int64 { return m.row.ID }))...)
	}

	if err := insert(ctx, tx, list.Filter(machines, func(m *machine) bool { return m.row.ID == 0 }), now); err != nil {
		return err
	}

	repeats, err := s.repeat(ctx, tx, machines, now)
	if err != nil {
		return err
	}

	var (
		ended  []*ent.Transition
		runs   []int64
		topics []string
	)

	for _, m := range slices.Concat(machines, repeats) {
		for _, transition := range m.ended {
			transition.ExecutionID = m.row.ID
		}

		if ended, topics = append(ended, m.ended...), append(topics, m.topics()...); m.stopRun != 0 {
			runs = append(runs, m.stopRun)
		}
	}

	queueTransitions(tx, ended)

	for _, m := range machines {
		for _, given := range m.late {
			tx.AtCommit(recordLateResult, m.row.ID, given.number, convert.JSONText(column.LateResult{At: now, Output: given.output, Error: given.failure}))
		}
	}

	for _, topic := range list.Distinct(topics) {
		tx.Notify(topic)
	}

	tx.AfterCommit(func() { s.count(machines, ended) })

	if len(runs) == 0 {
		return nil
	}

	return s.devices.StopRuns(ctx, tx, runs, "its workflow step timed out or was cancelled")
}

// repeat starts the executions that repeat_while asks for. The leader takes their first step.
func (s *Service) repeat(ctx context.Context, tx *postgres.Tx, machines []*machine, now time.Time) (repeats []*machine, err error) {
	versions := map[int64]int32{}

	for _, m := range list.Filter(machines, func(m *machine) bool { return m.repeatWith != nil }) {
		if versions[m.row.WorkflowID] == 0 {
			current, err := tx.Workflow.Get(ctx, m.row.WorkflowID)
			if err != nil {
				return nil, err
			}

			versions[current.ID] = current.Version
		}

		next := newMachine(ent.Execution{
			WorkflowID: m.row.WorkflowID, Version: versions[m.row.WorkflowID], Input: m.repeatWith,
			ScheduledAt: m.row.ScheduledAt, ScheduleID: m.row.ScheduleID, PreviousID: m.row.ID,
		}, &definition{}, false, now)

		if m.Transitions == 0 {
			next.Until = next.after(idleRepeatDelay)
		}

		repeats = append(repeats, next)
	}

	return repeats, insert(ctx, tx, repeats, now)
}

// insert gives the executions their ids.
func insert(ctx context.Context, tx *postgres.Tx, machines []*machine, now time.Time) error {
	if len(machines) == 0 {
		return nil
	}

	statements := &pgx.Batch{}
	statements.Queue(insertExecutions, append(stateOf(machines),
		list.Map(machines, func(m *machine) int64 { return m.row.WorkflowID }),
		list.Map(machines, func(m *machine) int32 { return m.row.Version }),
		list.Map(machines, func(m *machine) string { return string(m.row.Input) }),
		list.Map(machines, func(m *machine) time.Time { return m.row.ScheduledAt }),
		list.Map(machines, func(m *machine) int64 { return m.row.ScheduleID }),
		list.Map(machines, func(m *machine) int64 { return m.row.PreviousID }),
		now,
	)...).Query(func(rows pgx.Rows) error {
		ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
		for i, id := range ids {
			machines[i].row.ID = id
		}

		return err
	})

	return tx.Send(ctx, statements)
}

// stateOf returns the arguments for stateColumns.
func stateOf(machines []*machine) []any {
	return []any{
		list.Map(machines, (*machine).changedOutputs),
		list.Map(machines, func(m *machine) string { return string(m.row.Status) }),
		list.Map(machines, func(m *machine) string { return convert.JSONText(&m.Progress) }),
		list.Map(machines, func(m *machine) int64 { return int64(m.row.Work) }),
		list.Map(machines, func(m *machine) int64 { return int64(m.row.SavedWork) }),
		list.Map(machines, func(m *machine) *time.Time { return m.row.EndedAt }),
		list.Map(machines, (*machine).stepName),
		list.Map(machines, (*machine).size),
		list.Map(machines, (*machine).awaitedHandler),
		list.Map(machines, (*machine).wakeAt),
		list.Map(machines, (*machine).awaitedRun),
		list.Map(machines, (*machine).awaitedWorkflow),
	}
}

func queueTransitions(tx *postgres.Tx, ended []*ent.Transition) {
	if len(ended) == 0 {
		return
	}

	type row = *ent.Transition

	tx.AtCommit(insertTransitions,
		list.Map(ended, func(t row) int64 { return t.ExecutionID }),
		list.Map(ended, func(t row) int32 { return t.Number }),
		list.Map(ended, func(t row) string { return t.Step }),
		list.Map(ended, func(t row) bool { return t.Undo }),
		list.Map(ended, func(t row) int32 { return t.Attempt }),
		list.Map(ended, func(t row) int32 { return t.Redrive }),
		list.Map(ended, func(t row) int64 { return int64(t.Waited) }),
		list.Map(ended, func(t row) int64 { return int64(t.Work) }),
		list.Map(ended, func(t row) time.Time { return t.StartedAt }),
		list.Map(ended, func(t row) time.Time { return t.EndedAt }),
		list.Map(ended, func(t row) string { return string(t.Outcome) }),
		list.Map(ended, func(t row) bool { return t.GaveUp }),
		list.Map(ended, func(t row) int64 { return t.RunID }),
		list.Map(ended, func(t row) string { return string(t.Command) }),
		list.Map(ended, func(t row) string { return string(t.Output) }),
		list.Map(ended, func(t row) string {
			if t.Error == nil {
				return ""
			}

			return convert.JSONText(t.Error)
		}))
}

func (s *Service) count(machines []*machine, ended []*ent.Transition) {
	for _, transition := range ended {
		s.transitions.WithLabelValues(string(transition.Outcome)).Inc()
	}

	for _, m := range machines {
		if m.settled {
			s.settled.WithLabelValues(string(m.row.Status)).Inc()
		}
	}
}
