package automation

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent/jobrun"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	commandRequested = "automation.command.requested.v1"
	jobCompleted     = "automation.job.completed.v1"
	jobFailed        = "automation.job.failed.v1"
)

// WatchEvents sends the log from the request's cursor on, until ctx ends.
func (s *Service) WatchEvents(
	ctx context.Context, request *automationv1.WatchEventsRequest, send func(*automationv1.WatchEventsResponse) error,
) error {
	span, err := s.events.Span(ctx)
	if err != nil {
		return err
	}

	cursor := request.GetCursor()

	switch {
	case request.Cursor == nil:
		cursor = span.Head
	case cursor == 0:
		cursor = span.Purged
	}

	if err := span.Check(cursor); err != nil {
		return err
	}

	if err := send(&automationv1.WatchEventsResponse{Cursor: cursor}); err != nil {
		return err
	}

	return eventlog.Follow(ctx, s.events, cursor, ofDevices(request.GetDeviceIds()),
		func(happened []*automationv1.Event, cursor int64) error {
			return send(&automationv1.WatchEventsResponse{Events: happened, Cursor: cursor})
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

// announce logs an event for each run that was sent or ended, with causes first: the endings that freed a device,
// then the commands, then what those superseded.
func (s *Service) announce(tx *postgres.Tx, runs []*run, now time.Time) error {
	var endings, commands, superseded []*automationv1.Event

	// A fleet's payloads are mostly alike, and decoding one is the dearest part of an event.
	payloads := map[string]*structpb.Struct{}

	for _, r := range list.Filter(runs, func(r *run) bool { return r.announced }) {
		payload, decoded := payloads[string(r.CommandPayload)]
		if !decoded {

			payload = convert.Struct(r.CommandPayload)
			payloads[string(r.CommandPayload)] = payload
		}

		switch event := eventOf(r, payload, now); {
		case r.inFlight():
			commands = append(commands, event)
		case r.ErrorCode == codeSuperseded:
			superseded = append(superseded, event)
		default:
			endings = append(endings, event)
		}
	}

	if slices.ContainsFunc(runs, func(r *run) bool { return r.announced && !r.open() && r.Origin == jobrun.OriginManual }) {
		tx.Notify(ManualEndTopic)
	}

	return eventlog.Append(s.events, tx, now, slices.Concat(endings, commands, superseded))
}

func eventOf(r *run, payload *structpb.Struct, now time.Time) *automationv1.Event {
	event := &automationv1.Event{DeviceId: r.DeviceID, TraceId: r.TraceID, ProducedAt: timestamppb.New(now)}

	switch r.Status {
	case jobrun.StatusSent:
		requested := &automationv1.CommandRequested{Command: encodeCommand(r, payload), ReadyAt: timestamppb.New(r.readyAt)}
		event.Type, event.Data = commandRequested, &automationv1.Event_CommandRequested{CommandRequested: requested}
	case jobrun.StatusAcked:
		event.Type, event.Data = jobCompleted, &automationv1.Event_JobCompleted{JobCompleted: encodeRunBriefly(r, payload)}
	default:
		event.Type, event.Data = jobFailed, &automationv1.Event_JobFailed{JobFailed: encodeRunBriefly(r, payload)}
	}

	return event
}
