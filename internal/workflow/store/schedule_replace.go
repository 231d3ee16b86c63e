package store

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/ent/workflowschedule"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
)

// replaceSchedules makes a workflow's rows those of its new version. A schedule that is continued keeps its row.
func replaceSchedules(ctx context.Context, tx *postgres.Tx, workflowID int64, old, next []*workflowv1.Schedule, now time.Time) error {
	// Under the lock, so that an apply which overlaps with the archiving cannot start the schedules again.
	workflow, err := tx.Workflow.Get(ctx, workflowID)
	if err != nil {
		return err
	}

	if err := RefuseIfArchived(workflow); err != nil {
		return err
	}

	// The new version may change the lateness limit of its parents' schedules too.
	if err := ForgetOverdue(ctx, tx); err != nil {
		return err
	}

	rows, err := schedulesOf(ctx, tx, workflowID)
	if err != nil {
		return err
	}

	continued := definition.PairSchedules(old, next)

	for j, row := range rows {
		if i := slices.Index(continued, j); i >= 0 {
			err = continueSchedule(ctx, tx, row, old[j], next[i], i, now)
		} else {
			err = deleteSchedule(ctx, tx, row, old[j], now)
		}

		if err != nil {
			return err
		}
	}

	for i, source := range next {
		if continued[i] >= 0 {
			continue
		}

		create := tx.WorkflowSchedule.Create().SetWorkflowID(workflowID).SetPosition(i).SetAllowOverlap(source.GetAllowOverlap())
		restart(create.Mutation(), source, now, nil, now)

		if err := create.Exec(ctx); err != nil {
			return err
		}
	}

	return nil
}

func schedulesOf(ctx context.Context, tx *postgres.Tx, workflowID int64) ([]*ent.WorkflowSchedule, error) {
	return tx.WorkflowSchedule.Query().Where(workflowschedule.WorkflowID(workflowID)).Order(workflowschedule.ByPosition()).All(ctx)
}

func continueSchedule(
	ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, old, next *workflowv1.Schedule, position int, now time.Time,
) error {
	retimed := !definition.SameTiming(old, next)
	if retimed {
		if err := missWaiting(ctx, tx, row, old, now); err != nil {
			return err
		}
	}

	anchor := definition.NextAnchor(old, next, row.Anchor, now)

	update := tx.WorkflowSchedule.UpdateOne(row).SetPosition(position).SetAllowOverlap(next.GetAllowOverlap())
	if retimed || row.NextAt == nil {
		restart(update.Mutation(), next, anchor, lastUnlessRewound(row), now)
	}

	// At another location, today's sunrise may be still to come though it has fired, or over though it has not.
	before, after := definition.Timing(old, anchor), definition.Timing(next, anchor)
	if retimed && after.Kind == schedule.Sun && after.SameButForSite(before) && (row.LastAt == nil || !row.LastAt.After(now)) {
		if resumed := after.Resume(before, row.NextAt, row.LastAt, now); resumed != nil {
			setNextAt(update.Mutation(), *resumed)
		}
	}

	return update.Exec(ctx)
}

// lastUnlessRewound is nil for a schedule that fired in the future, and has been put back since.
func lastUnlessRewound(row *ent.WorkflowSchedule) *time.Time {
	if row.LastAt != nil && row.NextAt != nil && !row.NextAt.After(*row.LastAt) {
		return nil
	}

	return row.LastAt
}

func deleteSchedule(ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, old *workflowv1.Schedule, now time.Time) error {
	if err := missWaiting(ctx, tx, row, old, now); err != nil {
		return err
	}

	return tx.WorkflowSchedule.DeleteOne(row).Exec(ctx)
}

// missWaiting records the occurrences that were waiting when their schedule was changed, removed or archived.
func missWaiting(ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, old *workflowv1.Schedule, now time.Time) error {
	if row.NextAt == nil {
		return nil
	}

	progress, err := ReadProgress(ctx, tx, row, now)
	if err != nil {
		return err
	}

	timing, _ := schedule.Parse(definition.Timing(old, row.Anchor)) // The zero Schedule still accounts for next_at.

	return RecordMissed(ctx, tx, row, timing, timing.CatchUp(progress, now, 0).Missed, missedoccurrence.ReasonScheduleChanged, now)
}

// restart points a schedule at its first occurrence after now. If the clock has gone back, that is the first after its
// last one instead, so that the next_at that users see is one that will fire.
func restart(row *ent.WorkflowScheduleMutation, source *workflowv1.Schedule, anchor time.Time, lastAt *time.Time, now time.Time) {
	after := now
	if lastAt != nil && lastAt.After(now) {
		after = *lastAt
	}

	timing, _ := schedule.Parse(definition.Timing(source, anchor)) // The zero Schedule never fires.
	next, _ := timing.Next(after)

	row.SetAnchor(anchor)
	setNextAt(row, next)
}
