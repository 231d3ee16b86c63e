package automation

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/rawevent"
	"github.com/dakik-dev/dakik/internal/eventlog"
)

const eventDomain = "automation"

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
		func(entries []*eventlog.Entry, cursor int64) error {
			events, err := eventlog.Decode[*automationv1.Event](s.events, entries)
			if err != nil {
				return err
			}

			return send(&automationv1.WatchEventsResponse{Events: events, Cursor: cursor})
		})
}

// ofDevices matches the events of those devices, or of all if none is named.
func ofDevices(ids []string) func(*eventlog.Entry) bool {
	named := make(map[string]bool, len(ids))
	for _, id := range ids {
		named[id] = true
	}

	return func(entry *eventlog.Entry) bool {
		return entry.Domain() == eventDomain && (len(named) == 0 || named[string(rawevent.DeviceID(entry.Stored))])
	}
}
