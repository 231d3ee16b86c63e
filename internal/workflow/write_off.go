package workflow

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/execution"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/ent/transition"
	"github.com/dakik-dev/dakik/ent/workflow"
	"github.com/dakik-dev/dakik/ent/workflowschedule"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// The exported methods here are for a database that has gone back in time, while no replica serves it.

const (
	codeRestored = "RESTORED"
	writtenOff   = "the database was restored from a backup, and this may have happened since that was taken"
)

// PauseAll pauses the workflows that are not paused, and names them.
func (s *Service) PauseAll(ctx context.Context) ([]string, error) {
	names, err := s.db.Workflow.Query().Where(workflow.Paused(false)).Order(workflow.ByName()).Select(workflow.FieldName).Strings(ctx)
	if err != nil {
		return nil, err
	}

	for _, name := range names {
		if _, err := s.setPaused(ctx, "PauseWorkflow", name, true); err != nil {
			return nil, err
		}
	}

	return names, nil
}

// WriteOffExecutions hands to an operator each execution that may have moved on since the backup, and counts them.
func (s *Service) WriteOffExecutions(ctx context.Context) (count int, err error) {
	ids, err := s.db.Execution.Query().
		Where(execution.StatusIn(execution.StatusRunning, execution.StatusCompensating)).Order(execution.ByID()).IDs(ctx)

	for err == nil && len(ids) > 0 {
		b, opening := s.newBatch(lockByID, batchBytes, ids[:min(len(ids), batchExecutions)])

		// The batch is not opened, since that would fire its timers and so begin undos.
		err = s.db.TxStarting(ctx, opening, func(tx *postgres.Tx) error {
			b.tx, b.now = tx, s.now()

			err := b.each(ctx, func(m *machine) error {
				err := s.restore(ctx, tx.Client, m, b.now)
				if err == nil && m.writeOff() {
					count++
				}

				return err
			})
			if err != nil {
				return err
			}

			return s.save(ctx, tx, b.machines, b.now)
		})

		ids = ids[slices.Index(ids, b.lastID)+1:]
	}

	return count, err
}

// writeOff stops an execution where it stands, unless it can only have been waiting for a time that is yet to come.
func (m *machine) writeOff() bool {
	if (m.Awaiting == column.Sleep || m.Awaiting == column.NextTry && !m.undoing()) && m.Until.After(m.now) {
		return false
	}

	if slices.Contains([]column.Awaited{column.Result, column.Device, column.Sleep, column.Signaled}, m.Awaiting) {
		m.record(transition.OutcomeFailed).Error = m.restoredFailure()
	}

	if !m.undoing() {
		mark, kind := m.mark(), m.action().kind
		mark.OutcomeUnknown = mark.OutcomeUnknown || mark.Status == column.StepRunning && (kind == taskAction || kind == commandAction)

		if !m.Cancelled {
			mark.Status, m.StoppedAt, m.Error = column.StepFailed, m.Step, m.restoredFailure()
			m.needOperator(execution.StatusHeld)

			return true
		}

		// It was only waiting for its attempt to end, and no redrive may take it forward again.
		mark.Status = column.StepCancelled

		if m.turnBack(nil); !m.undoing() {
			return false
		}
	}

	m.UndoError = m.restoredFailure()
	m.needOperator(execution.StatusCompensationFailed)

	return true
}

func (m *machine) restoredFailure() *column.Failure {
	return &column.Failure{Code: codeRestored, Message: writtenOff, Permanent: true, Step: m.step().name}
}

// WriteOffOccurrences records as missed all the schedules' occurrences up to now, and counts them.
func (s *Service) WriteOffOccurrences(ctx context.Context) (count int64, err error) {
	now := s.now()

	due, err := s.db.WorkflowSchedule.Query().Where(workflowschedule.NextAtLTE(now)).All(ctx)
	if err != nil {
		return 0, err
	}

	for _, row := range due {
		schedule, err := s.readSchedule(ctx, s.db.Client, row)
		if _, bad := errors.AsType[unreadable](err); bad {
			continue // The leader cannot start it either, and will say so.
		} else if err != nil {
			return 0, err
		}

		later, _ := schedule.timing.Between(*row.NextAt, now, 0)
		count += 1 + later

		if err := s.db.Tx(ctx, func(tx *postgres.Tx) error { return skipOccurrences(ctx, tx, row, schedule.timing, 1+later, now) }); err != nil {
			return 0, err
		}
	}

	return count, nil
}

func skipOccurrences(ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, timing schedule.Schedule, count int64, now time.Time) error {
	if err := recordMissed(ctx, tx, row, count, missedoccurrence.ReasonRestored, now); err != nil {
		return err
	}

	update := tx.WorkflowSchedule.UpdateOne(row)
	setNext(update.Mutation(), timing, now)

	return update.Exec(ctx)
}
