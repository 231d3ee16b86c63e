package automation

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// WatchEvents sends the log from the request's cursor on, until ctx ends.
func (s *Service) WatchEvents(
	ctx context.Context, request *automationv1.WatchEventsRequest, send func(*automationv1.WatchEventsResponse) error,
) error {
	cursor, err := s.events.Start(ctx, request.Cursor)
	if err != nil {
		return err
	}

	if err := send(&automationv1.WatchEventsResponse{Cursor: cursor}); err != nil {
		return err
	}

	return s.followInScope(ctx, cursor, ofDevices(request.GetDeviceIds()),
		func(events []*automationv1.Event, cursor int64) error {
			return send(&automationv1.WatchEventsResponse{Events: events, Cursor: cursor})
		})
}

// ofDevices matches the events of those devices, or of all if none is named.
func ofDevices(ids []string) func(*automationv1.Event) bool {
	named := make(map[string]bool, len(ids))
	for _, id := range ids {
		named[id] = true
	}

	return func(event *automationv1.Event) bool { return len(named) == 0 || named[event.GetDeviceId()] }
}
