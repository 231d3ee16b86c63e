package automation

import (
	"context"

	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/rawevent"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
)

// followInScope is the log's Follow without the events of devices that are out of the caller's scope. It reads the labels
// for each delivery, so it follows their changes. A caller with no limit costs no read.
func (s *Service) followInScope(
	ctx context.Context, cursor int64, wanted func(*eventlog.Entry) bool, deliver func([]*eventlog.Entry, int64) error,
) error {
	limit := scope.From(ctx)

	return s.events.Follow(ctx, cursor, wanted, func(entries []*eventlog.Entry, reached int64) error {
		if !limit.Limited() || len(entries) == 0 {
			return deliver(entries, reached)
		}

		within, err := store.DevicesLabelled(ctx, s.db, list.Map(entries, deviceOf), limit)
		if err != nil {
			return err
		}

		if entries = list.Filter(entries, func(entry *eventlog.Entry) bool { return within[deviceOf(entry)] }); len(entries) == 0 {
			return nil
		}

		return deliver(entries, reached)
	})
}

func deviceOf(entry *eventlog.Entry) string {
	return string(rawevent.DeviceID(entry.Stored))
}

// runsInScope returns a test of whether the device of one of those runs is in the caller's scope.
func (s *Service) runsInScope(ctx context.Context, runIDs []int64) (func(runID int64) bool, error) {
	limit := scope.From(ctx)
	if !limit.Limited() || len(runIDs) == 0 {
		return func(int64) bool { return !limit.Limited() }, nil
	}

	within, err := store.RunsOfDevicesLabelled(ctx, s.db, runIDs, limit)

	return func(runID int64) bool { return within[runID] }, err
}
