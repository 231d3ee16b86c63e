package workflow

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

// notifyTimerWithin is how near a timer must be to wake the leader. It finds the others when it next polls.
const notifyTimerWithin = 5 * time.Second

// update returns the work of a transaction: catch a batch up, call change for each execution, and save.
func (s *Service) update(ctx context.Context, change func(*machine.Execution)) func(*store.Batch) error {
	return func(b *store.Batch) error {
		if err := s.catchUp(ctx, b); err != nil {
			return err
		}

		b.Each(change)

		return s.save(ctx, b.Tx, b.Executions)
	}
}

// catchUp does what the leader has yet to do for a batch that has just been locked. Stops come before timers, which could
// take an execution to its end.
func (s *Service) catchUp(ctx context.Context, b *store.Batch) error {
	if err := s.applyStops(ctx, b); err != nil {
		return err
	}

	b.Each((*machine.Execution).FireTimer)

	return nil
}

// save writes the executions that have changed, wakes whoever they wait for, stops the runs that they have given up, and logs
// the endings.
func (s *Service) save(ctx context.Context, tx *postgres.Tx, executions []*machine.Execution) error {
	saved, err := store.Save(ctx, tx, executions)
	if err != nil {
		return err
	}

	var (
		topics      []string
		runs, woken []int64
	)

	for _, e := range saved {
		topics = append(topics, topicsToWake(e)...)
		woken = append(woken, executionsToWake(e)...)

		if e.StopRun != 0 {
			runs = append(runs, e.StopRun)
		}
	}

	if len(woken) > 0 {
		store.Wake(tx, list.Distinct(woken))
		tx.Notify(WakeupTopic)
	}

	for _, topic := range list.Distinct(topics) {
		tx.Notify(topic)
	}

	tx.AfterCommit(func() { s.metrics.count(saved) })

	if len(runs) > 0 {
		if err := s.devices.StopRuns(ctx, tx, runs, "its workflow step timed out or was cancelled"); err != nil {
			return err
		}
	}

	settled := list.Filter(saved, func(e *machine.Execution) bool { return e.Settled })
	reportFailures(tx, settled)

	return eventlog.Append(s.events, tx, s.now(), list.Map(settled, eventOf))
}

func topicsToWake(e *machine.Execution) (topics []string) {
	switch {
	case e.Awaiting == column.Worker:
		topics = append(topics, taskTopic(e.AwaitedHandler()))
	case e.Awaiting == column.Dispatch:
		topics = append(topics, CommandTopic)
	case e.Settled && e.ScheduleID != 0:
		topics = append(topics, ScheduleTopic)
	}

	// Its place among its handler's tasks is free for another.
	if e.FreedHandler != "" {
		topics = append(topics, taskTopic(e.FreedHandler))
	}

	if wake := e.WakeAt(); wake != nil && wake.Sub(e.Now) < notifyTimerWithin {
		topics = append(topics, TimerTopic)
	}

	return topics
}

func executionsToWake(e *machine.Execution) (ids []int64) {
	if !e.Looked && (e.Awaiting == column.Children || e.Awaiting == column.Key) || e.Settled && e.MayPassTurn() {
		ids = append(ids, e.ID)
	}

	if e.Settled && e.ParentID != 0 {
		ids = append(ids, e.ParentID)
	}

	return ids
}
