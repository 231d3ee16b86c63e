package automation

import (
	"cmp"
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/eventlog"
)

// These methods tell whoever sends commands with SendCommands which runs have ended. However a run ends, the same transaction
// logs an event, so a reader of the log misses none.

// EventSpan returns the positions that the event log holds.
func (s *Service) EventSpan(ctx context.Context) (eventlog.Span, error) {
	return s.events.Span(ctx)
}

// ManualEndings returns the manual runs that have ended in the next stretch of the log after cursor, and where that ends.
func (s *Service) ManualEndings(ctx context.Context, cursor int64) (runIDs []int64, reached int64, err error) {
	entries, reached, err := s.events.Read(ctx, cursor, func(entry *eventlog.Entry) bool {
		return entry.Type == run.EventJobCompleted || entry.Type == run.EventJobFailed
	})
	if err != nil {
		return nil, cursor, err
	}

	events, err := eventlog.Decode[*automationv1.Event](s.events, entries)

	for _, event := range events {
		if ended := cmp.Or(event.GetJobCompleted(), event.GetJobFailed()); ended.GetOrigin() == automationv1.TriggerType_TRIGGER_TYPE_MANUAL {
			runIDs = append(runIDs, ended.GetId())
		}
	}

	return runIDs, reached, err
}
