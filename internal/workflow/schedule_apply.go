package workflow

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/ent/workflowschedule"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

var scheduleKinds = convert.NewEnum[schedule.Kind, automationv1.ScheduleType]()

func timingOf(source *workflowv1.Schedule, anchor time.Time) schedule.Spec {
	return schedule.Spec{
		Kind: scheduleKinds.Decode(source.GetScheduleType()), Expr: source.GetScheduleExpr(), Zone: source.GetTimezone(), Anchor: anchor.UTC(),
	}
}

func sameTiming(a, b *workflowv1.Schedule) bool {
	return timingOf(a, time.Time{}) == timingOf(b, time.Time{})
}

func sameInput(a, b *workflowv1.Schedule) bool {
	return proto.Equal(a.GetInput(), b.GetInput())
}

// checkSchedule lets one that has run its course stay in a definition.
func checkSchedule(source *workflowv1.Schedule, current []*workflowv1.Schedule, now time.Time) error {
	if _, err := requestedData("input", source.GetInput()); err != nil {
		return err
	}

	if slices.ContainsFunc(current, func(old *workflowv1.Schedule) bool { return sameTiming(old, source) }) {
		return nil
	}

	timing, err := schedule.Parse(timingOf(source, now))
	if err == nil {
		_, err = timing.Upcoming(now, 1)
	}

	return schedule.APIError(err)
}

// pairSchedules finds for each new schedule the old one that it continues, or -1. Schedules have no names, and one that
// was taken for new would overlap with its own last execution, or lose the occurrences that wait.
func pairSchedules(old, next []*workflowv1.Schedule) []int {
	continued := slices.Repeat([]int{-1}, len(next))

	for _, alike := range []func(a, b *workflowv1.Schedule) bool{
		func(a, b *workflowv1.Schedule) bool { return sameTiming(a, b) && sameInput(a, b) },
		sameInput,
		sameTiming,
		func(_, _ *workflowv1.Schedule) bool { return true },
	} {
		for i := range next {
			for j := range old {
				if continued[i] < 0 && !slices.Contains(continued, j) && alike(old[j], next[i]) {
					continued[i] = j
				}
			}
		}
	}

	return continued
}

func replaceSchedules(ctx context.Context, tx *postgres.Tx, workflowID int64, old, next []*workflowv1.Schedule, now time.Time) error {
	rows, err := tx.WorkflowSchedule.Query().Where(workflowschedule.WorkflowID(workflowID)).Order(workflowschedule.ByPosition()).All(ctx)
	if err != nil {
		return err
	}

	continued := pairSchedules(old, next)

	for j, row := range rows {
		i := slices.Index(continued, j)

		if i < 0 || !sameTiming(old[j], next[i]) {
			if err := giveUpWaiting(ctx, tx, row, old[j], now); err != nil {
				return err
			}
		}

		if i < 0 {
			err = tx.WorkflowSchedule.DeleteOne(row).Exec(ctx)
		} else {
			update := tx.WorkflowSchedule.UpdateOne(row).SetPosition(i).SetAllowOverlap(next[i].GetAllowOverlap())
			if !sameTiming(old[j], next[i]) || row.NextAt == nil {
				restart(update.Mutation(), next[i], row.LastAt, now)
			}

			err = update.Exec(ctx)
		}

		if err != nil {
			return err
		}
	}

	for i, source := range next {
		if continued[i] < 0 {
			create := tx.WorkflowSchedule.Create().SetWorkflowID(workflowID).SetPosition(i).SetAllowOverlap(source.GetAllowOverlap())
			restart(create.Mutation(), source, nil, now)

			if err := create.Exec(ctx); err != nil {
				return err
			}
		}
	}

	tx.Notify(ScheduleTopic)

	return nil
}

// restart points a schedule at its first occurrence after now, or after its last one if the clock has gone back.
func restart(row *ent.WorkflowScheduleMutation, source *workflowv1.Schedule, last *time.Time, now time.Time) {
	row.SetAnchor(now)

	timing, err := schedule.Parse(timingOf(source, now))
	if err != nil {
		row.ClearNextAt()

		return
	}

	setNext(row, timing, slices.MaxFunc([]time.Time{now, orNever(last)}, time.Time.Compare))
}

func setNext(row *ent.WorkflowScheduleMutation, timing schedule.Schedule, after time.Time) {
	if next, ok := timing.Next(after); ok {
		row.SetNextAt(next)
	} else {
		row.ClearNextAt()
	}
}

// giveUpWaiting records the occurrences that were waiting when their schedule was changed or removed.
func giveUpWaiting(ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, source *workflowv1.Schedule, now time.Time) error {
	if row.NextAt == nil || row.NextAt.After(now) {
		return nil
	}

	var later int64
	if timing, err := schedule.Parse(timingOf(source, row.Anchor)); err == nil {
		later, _ = timing.Between(*row.NextAt, now, 0)
	}

	return recordMissed(ctx, tx, row, 1+later, missedoccurrence.ReasonScheduleChanged, now)
}
