package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

const (
	// workerGrace lets a worker start, or find a server that has.
	workerGrace = 30 * time.Second
	// pollSilence is more than lies between two recorded polls of an idle worker: recordPollsEvery, and one long poll.
	pollSilence = 2*time.Minute + workerGrace
	// blockedGrace lets an execution overrun a little.
	blockedGrace = time.Minute
)

// AlertChecks find what is wrong with workflows. Failed executions and missed occurrences are reported as they are saved.
func (s *Service) AlertChecks() []alert.Check {
	return []alert.Check{
		{Cause: cause.ExecutionFailed, Find: s.stillFailed},
		{Cause: cause.ExecutionNeedsOperator, Find: s.stuckExecutions},
		{Cause: cause.NoWorker, Find: s.unpolledHandlers},
		{Cause: cause.ScheduleBlocked, Find: s.blockedSchedules},
	}
}

// executionItem takes what tells this failure of the execution from its others.
func executionItem(id int64, which any, workflow, key string, failure column.Failure) cause.Item {
	return cause.Item{
		Key: fmt.Sprint(id, "/", which), Arguments: map[string]string{cause.Workflow: workflow, cause.ErrorCode: failure.Code},
		Name: cause.Titled(fmt.Sprint("#", id), key), RecordID: id,
		ErrorCode: failure.Code, Detail: strings.Trim(failure.Step+": "+failure.Message, ": "),
	}
}

func reportFailures(tx *postgres.Tx, settled []*machine.Execution) {
	var items []cause.Item

	for _, e := range settled {
		if e.Status == machine.StatusFailed && e.Error != nil && e.Status.IsFault(e.Definition, e.Error.Step, e.Error.Code) {
			items = append(items, executionItem(e.ID, e.EndedAt.UnixMicro(), e.Definition.Source.GetName(), e.Key, *e.Error))
		}
	}

	alert.Report(tx, cause.ExecutionFailed, items)
}

func reportMissed(tx *postgres.Tx, workflow string, scheduleID int64, missed []schedule.Stretch, reason missedoccurrence.Reason) {
	alert.Report(tx, cause.OccurrenceMissed, list.Map(missed, func(stretch schedule.Stretch) cause.Item {
		first := convert.InstantText(stretch.First)

		return cause.Item{
			Key: fmt.Sprint(scheduleID, "/", first), Name: workflow, ErrorCode: strings.ToUpper(string(reason)),
			Detail: fmt.Sprintf("%d missed, from %s", stretch.Count, first),
		}
	}))
}

// stillFailed lets a redrive make the loss good.
func (s *Service) stillFailed(ctx context.Context, open []cause.Item) ([]cause.Item, error) {
	if len(open) == 0 {
		return nil, nil
	}

	redriven, err := s.store.Redriven(ctx, open)

	return list.Filter(open, func(item cause.Item) bool { return !redriven[item.Key] }), err
}

func (s *Service) stuckExecutions(ctx context.Context, _ []cause.Item) (found []cause.Item, err error) {
	stuck, err := s.store.StuckExecutions(ctx)
	if err != nil {
		return nil, err
	}

	for _, e := range stuck {
		compiled, err := s.store.Definition(ctx, s.db.Client, e.WorkflowID, e.Version)
		if err != nil && !store.IsUnreadable(err) {
			return nil, err
		}

		if err != nil || machine.Status(e.Status).IsFault(compiled, e.Step, e.Code) {
			found = append(found, executionItem(e.ID, e.Code, e.Workflow, e.Key, e.Failure))
		}
	}

	return found, nil
}

func (s *Service) unpolledHandlers(ctx context.Context, open []cause.Item) ([]cause.Item, error) {
	now := clock.Earliest(s.clock)
	handlers, err := s.store.UnpolledHandlers(ctx, now.Add(-workerGrace), now.Add(-pollSilence), cause.Keys(open))

	return list.Map(slices.Sorted(maps.Keys(handlers)), func(name string) cause.Item {
		return cause.Item{Key: name, Name: name, RecordID: handlers[name], Grace: workerGrace}
	}), err
}

func (s *Service) blockedSchedules(ctx context.Context, _ []cause.Item) ([]cause.Item, error) {
	unreadable := s.unreadableSchedules.all()
	schedules, err := s.store.BlockedSchedules(ctx, clock.Earliest(s.clock).Add(-blockedGrace), unreadable)

	return list.Map(slices.Sorted(maps.Keys(schedules)), func(id int64) cause.Item {
		item := cause.Item{Key: fmt.Sprint(id), Name: schedules[id]}
		if slices.Contains(unreadable, id) {
			item.ErrorCode = strings.ToUpper(string(missedoccurrence.ReasonUnreadable))
		}

		return item
	}), err
}
