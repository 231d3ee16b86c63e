package workflow

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/execution"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/ent/workflow"
	"github.com/dakik-dev/dakik/ent/workflowschedule"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

// The exported methods here are for a database that has gone back in time, while no replica serves it.

// PauseAll pauses the workflows that are not paused.
func (s *Service) PauseAll(ctx context.Context) error {
	names, err := s.db.Workflow.Query().Where(workflow.Paused(false)).Order(workflow.ByName()).Select(workflow.FieldName).Strings(ctx)
	if err != nil {
		return err
	}

	for _, name := range names {
		if _, err := s.setPaused(ctx, "PauseWorkflow", name, true); err != nil {
			return err
		}
	}

	return nil
}

// WriteOffExecutions hands to an operator each execution that may have moved on since the backup, and counts them.
func (s *Service) WriteOffExecutions(ctx context.Context) (count int, err error) {
	ids, err := s.db.Execution.Query().
		Where(execution.StatusIn(execution.StatusRunning, execution.StatusCompensating)).Order(execution.ByID()).IDs(ctx)
	if err != nil {
		return 0, err
	}

	for batch := range slices.Chunk(ids, store.BatchSize) {
		err := s.store.WithExecutions(ctx, batch, func(b *store.Batch) error {
			b.Each(func(e *machine.Execution) {
				if e.WriteOff() {
					count++
				}
			})

			return s.save(ctx, b.Tx, b.Executions)
		})
		if err != nil {
			return count, err
		}
	}

	return count, nil
}

// WriteOffOccurrences records as missed all the schedules' occurrences up to now, and counts them.
func (s *Service) WriteOffOccurrences(ctx context.Context) (count int64, err error) {
	now := s.now()

	due, err := s.db.WorkflowSchedule.Query().Where(workflowschedule.NextAtLTE(now)).All(ctx)
	if err != nil {
		return 0, err
	}

	for _, row := range due {
		err := s.db.Tx(ctx, func(tx *postgres.Tx) error {
			missed, err := s.writeOffSchedule(ctx, tx, row, now)
			count += missed

			return err
		})
		if err != nil {
			return 0, err
		}
	}

	return count, nil
}

func (s *Service) writeOffSchedule(ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, now time.Time) (missed int64, err error) {
	stored, err := s.store.ReadSchedule(ctx, tx.Client, row)

	unreadable := store.IsUnreadable(err)
	if err != nil && !unreadable {
		return 0, err
	}

	progress, err := store.ReadProgress(ctx, tx, row, now)
	if err != nil {
		return 0, err
	}

	catchUp := stored.Timing.CatchUp(progress, now, 0)
	if err := store.RecordMissed(ctx, tx, row, stored.Timing, catchUp.Missed, missedoccurrence.ReasonRestored, now); err != nil {
		return 0, err
	}

	// Its next occurrence is not known. Once it can be read, it passes over all up to last_at as having fired.
	if unreadable {
		return catchUp.MissedCount(), tx.WorkflowSchedule.UpdateOne(row).SetLastAt(now).Exec(ctx)
	}

	return catchUp.MissedCount(), store.AdvanceSchedule(ctx, tx, row, catchUp, false)
}

// SkipLostIDs queues the statements that keep a restored database from giving out an id again.
func SkipLostIDs(batch *pgx.Batch) {
	postgres.SkipIDs(batch, postgres.LargeGap, execution.Table)
}
