package workflow

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/ent/workflowschedule"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const schedulesAtOnce = 100

// StartScheduled starts one occurrence of each of a batch of schedules. It returns when to call it again, or zero if
// nothing is to come.
//
// An occurrence that must wait has no row: its schedule's next_at just stays behind. So a long wait costs nothing, and
// the backlog is trimmed once, when it ends.
func (s *Service) StartScheduled(ctx context.Context) (time.Time, error) {
	var (
		now  = s.now()
		ids  []int64
		next *time.Time
	)

	statements := postgres.IndexedBatch()
	postgres.CollectColumn(statements.Queue(selectStartableSchedules, now, 1), &ids)
	postgres.CollectRow(statements.Queue(selectNextOccurrence, now), &next)

	if err := s.db.Send(ctx, statements); err != nil || len(ids) == 0 {
		return orNever(next), err
	}

	return now, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, definitionLock); err != nil {
			return err
		}

		return s.startOccurrences(ctx, tx, s.now())
	})
}

func (s *Service) startOccurrences(ctx context.Context, tx *postgres.Tx, now time.Time) error {
	var ids []int64

	statements := postgres.IndexedBatch()
	postgres.CollectColumn(statements.Queue(selectStartableSchedules, now, schedulesAtOnce), &ids)

	if err := tx.Send(ctx, statements); err != nil {
		return err
	}

	rows, err := tx.WorkflowSchedule.Query().Where(workflowschedule.IDIn(ids...)).Order(workflowschedule.ByNextAt()).All(ctx)
	if err != nil {
		return err
	}

	var started []*machine

	for _, row := range rows {
		m, err := s.startOccurrence(ctx, tx, row, now)
		if _, bad := errors.AsType[unreadable](err); bad {
			s.logger.Error("a schedule is stopped", "schedule", row.ID, "error", err)

			err = errors.Join(
				recordMissed(ctx, tx, row, 1, missedoccurrence.ReasonUnreadable, now),
				tx.WorkflowSchedule.UpdateOne(row).ClearNextAt().Exec(ctx))
		} else {
			started = append(started, m)
		}

		if err != nil {
			return err
		}
	}

	return s.save(ctx, tx, started, now)
}

// startOccurrence starts the oldest occurrence that the backlog has room for, and records those before it.
func (s *Service) startOccurrence(ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, now time.Time) (*machine, error) {
	stored, err := s.readSchedule(ctx, tx.Client, row)
	if err != nil {
		return nil, err
	}

	input, err := encodeData(stored.source.GetInput())
	if err != nil {
		return nil, unreadable{err}
	}

	occurrence, room := row.NextAt.UTC(), 1
	if stored.source.GetBacklog() == automationv1.Backlog_BACKLOG_KEEP_ALL {
		room = schedule.MaxBacklog
	}

	if later, kept := stored.timing.Between(occurrence, now, room); len(kept) == room {
		occurrence = kept[0]

		if err := recordMissed(ctx, tx, row, 1+later-int64(room), missedoccurrence.ReasonOvertaken, now); err != nil {
			return nil, err
		}
	}

	m := newMachine(ent.Execution{
		WorkflowID: stored.of.ID, Version: stored.of.Version, Input: input, ScheduledAt: occurrence, ScheduleID: row.ID,
	}, stored.definition, false, now)

	err = guard(m, func(m *machine) error {
		m.forward()

		return nil
	})
	if err != nil {
		return nil, err
	}

	update := tx.WorkflowSchedule.UpdateOne(row).SetLastAt(occurrence)
	setNext(update.Mutation(), stored.timing, occurrence)

	return m, update.Exec(ctx)
}

type storedSchedule struct {
	of         *ent.Workflow
	definition *definition
	source     *workflowv1.Schedule
	timing     schedule.Schedule
}

// readSchedule returns a stored schedule as its workflow's current version has it.
func (s *Service) readSchedule(ctx context.Context, from *ent.Client, row *ent.WorkflowSchedule) (read storedSchedule, err error) {
	if read.of, err = from.Workflow.Get(ctx, row.WorkflowID); err != nil {
		return read, err
	}

	if read.definition, err = s.definitionOf(ctx, from, read.of.ID, read.of.Version); err != nil {
		return read, err
	}

	if row.Position >= len(read.definition.source.GetSchedules()) {
		return read, unreadable{errors.New("the definition has no such schedule")}
	}

	read.source = read.definition.source.GetSchedules()[row.Position]

	if read.timing, err = schedule.Parse(timingOf(read.source, row.Anchor)); err != nil {
		return read, unreadable{err}
	}

	return read, nil
}
