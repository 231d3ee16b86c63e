package automation

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
)

// followInScope is eventlog.Follow without the events of devices that are out of the caller's scope. It reads the labels
// for each delivery, so it follows their changes. A caller with no limit costs no read.
func (s *Service) followInScope(
	ctx context.Context, cursor int64, wanted func(*automationv1.Event) bool, deliver func([]*automationv1.Event, int64) error,
) error {
	limit := scope.From(ctx)

	return eventlog.Follow(ctx, s.events, cursor, wanted, func(events []*automationv1.Event, reached int64) error {
		if !limit.Limited() || len(events) == 0 {
			return deliver(events, reached)
		}

		within, err := store.DevicesLabelled(ctx, s.db, list.Map(events, (*automationv1.Event).GetDeviceId), limit)
		if err != nil {
			return err
		}

		if events = list.Filter(events, func(event *automationv1.Event) bool { return within[event.GetDeviceId()] }); len(events) == 0 {
			return nil
		}

		return deliver(events, reached)
	})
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
