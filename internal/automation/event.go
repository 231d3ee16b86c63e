package automation

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent/jobrun"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/events"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/wire"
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

	return s.events.Follow(ctx, cursor, events.Filter{DeviceIDs: request.GetDeviceIds()},
		func(happened []*automationv1.Event, cursor int64) error {
			return send(&automationv1.WatchEventsResponse{Events: happened, Cursor: cursor})
		})
}

// announce logs an event for each run that was sent or ended, with causes first: the endings that freed a device,
// then the commands, then what those superseded.
func (s *Service) announce(ctx context.Context, tx *postgres.Tx, runs []*run, now time.Time) error {
	var endings, commands, superseded []*automationv1.Event

	// A fleet's payloads are mostly alike, and decoding one is the dearest part of an event.
	payloads := map[string]*structpb.Struct{}

	for _, r := range list.Filter(runs, func(r *run) bool { return r.announced }) {
		payload, decoded := payloads[string(r.CommandPayload)]
		if !decoded {
			if err := tx.Beat(ctx); err != nil {
				return err
			}

			payload = wire.Struct(r.CommandPayload)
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

	return s.events.Append(ctx, tx, now, slices.Concat(endings, commands, superseded))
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
