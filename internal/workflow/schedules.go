package workflow

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

// StartScheduled starts one occurrence of each of a batch of schedules, and records those that have been missed. It returns
// when to call it again, or zero if nothing is to come.
//
// An occurrence that must wait has no row: its schedule's next_at just stays behind.
func (s *Service) StartScheduled(ctx context.Context) (time.Time, error) {
	now := s.now()
	doubt := clock.Doubt(s.clock, now)

	found, next, err := s.store.AnyDue(ctx, now, doubt, s.unreadableSchedules.skipped(now))
	if err != nil || !found {
		return doubt.Recheck(next, now), err
	}

	unsafeTypes, err := s.devices.UnsafeCommandTypes(ctx)
	if err != nil {
		return time.Time{}, err
	}

	return now, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := store.LockDefinitions(ctx, tx); err != nil {
			return err
		}

		return s.startOccurrences(ctx, tx, unsafeTypes, s.now())
	})
}

// occurrence is the first that is due in a schedule's catch-up, with its execution, which has yet to be admitted.
type occurrence struct {
	workflow  string
	row       *ent.WorkflowSchedule
	timing    schedule.Schedule
	catchUp   schedule.CatchUp
	execution *machine.Execution
}

func (s *Service) startOccurrences(ctx context.Context, tx *postgres.Tx, unsafeTypes map[string]time.Duration, now time.Time) error {
	rows, blocked, err := store.DueSchedules(ctx, tx, now, clock.Doubt(s.clock, now), s.unreadableSchedules.skipped(now))
	if err != nil {
		return err
	}

	var due []*occurrence

	for _, row := range rows {
		switch next, err := s.catchUpSchedule(ctx, tx, unsafeTypes, row, blocked[row.ID], now); {
		case store.IsUnreadable(err):
			s.logger.Error("a workflow's schedule cannot be read, and is set aside", "schedule", row.ID, "for", scheduleRetryDelay, "error", err)
			s.unreadableSchedules.add(row.ID, now)
		case err != nil:
			return err
		case next != nil:
			due = append(due, next)
		}
	}

	admissions, err := admit(ctx, tx, list.Map(due, func(o *occurrence) *machine.Execution { return o.execution }))
	if err != nil {
		return err
	}

	var started []*machine.Execution

	for i, o := range due {
		if admissions[i].outcome == machine.Admitted {
			started, err = append(started, o.execution), store.AdvanceSchedule(ctx, tx, o.row, o.catchUp, true)
		} else {
			// Nothing is lost if the holder has done the work.
			if holder := admissions[i].holder; holder.Status != machine.StatusSucceeded || holder.Undoing {
				o.reportMissed(tx, missedoccurrence.ReasonKeyHeld)
			}

			err = o.miss(ctx, tx, missedoccurrence.ReasonKeyHeld, now)
		}

		if err != nil {
			return err
		}
	}

	return s.save(ctx, tx, started)
}

// catchUpSchedule records the occurrences that are too late, or that the backlog has no room for. It returns the oldest of the
// others if that may start, and leaves it to the caller to move the schedule past it. It writes nothing for a schedule that
// cannot be read.
func (s *Service) catchUpSchedule(
	ctx context.Context, tx *postgres.Tx, unsafeTypes map[string]time.Duration, row *ent.WorkflowSchedule, blocked bool, now time.Time,
) (*occurrence, error) {
	stored, err := s.store.ReadSchedule(ctx, tx.Client, row)
	if err != nil {
		return nil, err
	}

	input, err := machine.EncodeStored(stored.Source.GetInput())
	if err != nil {
		return nil, store.UnreadableError{Cause: err}
	}

	family, err := s.family(ctx, tx.Client, stored.Definition)
	if err != nil {
		return nil, err
	}

	limit := definition.ScheduleLimit(stored.Source, family, unsafeTypes)

	catchUp, err := s.recordMissed(ctx, tx, row, stored, limit, blocked, now)

	switch {
	case err != nil:
		return nil, err
	case len(catchUp.Due) == 0:
		return nil, store.AdvanceSchedule(ctx, tx, row, catchUp, false)
	case blocked:
		return nil, store.KeepWaiting(ctx, tx, row, catchUp, limit, now)
	}

	state := machine.State{Input: input, ScheduledAt: catchUp.Due[0], ScheduleID: row.ID, Priority: machine.DefaultPriority}
	state.StartTimeout = limit.Lateness

	next := &occurrence{workflow: stored.Workflow.Name, row: row, timing: stored.Timing, catchUp: catchUp}
	if next.execution, err = (startable{stored.Workflow, stored.Definition}).newExecution(state, now); err != nil {
		s.logger.Warn("an occurrence gives no key, and is missed", "workflow", stored.Workflow.Name, "schedule", row.ID, "error", err)

		next.reportMissed(tx, missedoccurrence.ReasonInvalidKey)

		return nil, next.miss(ctx, tx, missedoccurrence.ReasonInvalidKey, now)
	}

	return next, nil
}

// recordMissed returns what is left. While the clock is in doubt, the old time says what has come due, and the new time what is
// too late, since starting late is the more dangerous mistake.
func (s *Service) recordMissed(
	ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, stored store.Schedule, limit schedule.Limit, blocked bool, now time.Time,
) (schedule.CatchUp, error) {
	upTo := clock.Doubt(s.clock, now).CatchUpTo(stored.Timing, *row.NextAt, now)

	progress, err := store.ReadProgress(ctx, tx, row, upTo)
	if err != nil {
		return schedule.CatchUp{}, err
	}

	late, rest := stored.Timing.CatchUpWithin(limit, progress, upTo, now, schedule.BacklogSize(stored.Source.GetBacklog()))
	if err := store.RecordMissed(ctx, tx, row, stored.Timing, late.Missed, missedoccurrence.ReasonTooLate, now); err != nil {
		return rest, err
	}

	reason := missedoccurrence.ReasonOvertaken
	if s.unreadableSchedules.remove(row.ID) {
		reason = missedoccurrence.ReasonUnreadable
	}

	// What a pause costs is meant, and a schedule that its execution blocks has an alert of its own.
	if !blocked {
		reportMissed(tx, stored.Workflow.Name, row.ID, late.Missed, missedoccurrence.ReasonTooLate)
		reportMissed(tx, stored.Workflow.Name, row.ID, rest.Missed, reason)
	}

	return rest, store.RecordMissed(ctx, tx, row, stored.Timing, rest.Missed, reason, now)
}

func (o *occurrence) stretch() []schedule.Stretch {
	return []schedule.Stretch{{First: o.catchUp.Due[0], Count: 1}}
}

func (o *occurrence) reportMissed(tx *postgres.Tx, reason missedoccurrence.Reason) {
	reportMissed(tx, o.workflow, o.row.ID, o.stretch(), reason)
}

func (o *occurrence) miss(ctx context.Context, tx *postgres.Tx, reason missedoccurrence.Reason, now time.Time) error {
	if err := store.RecordMissed(ctx, tx, o.row, o.timing, o.stretch(), reason, now); err != nil {
		return err
	}

	return store.AdvanceSchedule(ctx, tx, o.row, o.catchUp, false)
}
