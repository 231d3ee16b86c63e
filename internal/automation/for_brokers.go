package automation

import (
	"context"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// WaitForBrokers keeps runs queued while no gateway serves their device, and outlets shows no broker that can publish them soon.
func (s *Service) WaitForBrokers(outlets func(head int64) run.Outlets) {
	s.dispatcher.WaitForBrokers(outlets)
}

// WantedAttempts returns, by run, the attempts that a receiver should still be given. A run that is left out has none.
func (s *Service) WantedAttempts(ctx context.Context, runIDs []int64) (map[int64]int32, error) {
	wanted := make(map[int64]int32, len(runIDs))

	return wanted, store.EachSentRun(ctx, s.db, runIDs, func(r *run.Run) {
		if r.StillWanted(s.now()) {
			wanted[r.ID] = r.Attempt
		}
	})
}

// RecordDeliveries measures commands that a broker has just acknowledged, from when each was free to go.
func (s *Service) RecordDeliveries(readyAt []time.Time) {
	s.metrics.RecordDeliveries(readyAt)
}

// MatchReplies returns for each reply the result that it stands for, or nil if it answers nothing that was sent.
func (s *Service) MatchReplies(ctx context.Context, replies []run.Reply) ([]*automationv1.Result, error) {
	results := make([]*automationv1.Result, len(replies))

	refs := list.Map(replies, func(reply run.Reply) store.RunRef {
		return store.RunRef{ID: reply.RunID, JobID: reply.Key.JobID, ScheduledAt: reply.Key.ScheduledAt}
	})

	return results, store.EachRepliedRun(ctx, s.db, refs, func(i int, r *run.Run) {
		if attempt := replies[i].AttemptOf(r); attempt > 0 {
			results[i] = &automationv1.Result{RunId: r.ID, Attempt: attempt, Error: replies[i].Error, Output: replies[i].Output}
		}
	})
}

// ReportHeartbeatsFrom records that the devices at those addresses are alive. It returns how many of the addresses,
// counting repeats, a device has.
func (s *Service) ReportHeartbeatsFrom(ctx context.Context, addresses []string) (known int, err error) {
	ids, err := store.DevicesAt(ctx, s.db, addresses)
	if err != nil {
		return 0, err
	}

	seen := list.Filter(list.Map(addresses, func(address string) string { return ids[address] }), func(id string) bool { return id != "" })

	return len(seen), store.MarkSeen(ctx, s.db, seen, s.now())
}
