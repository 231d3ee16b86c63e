package automation

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent/jobrun"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/events"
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

	return s.follow(ctx, cursor, events.Filter{Keys: request.GetDeviceIds()},
		func(happened []*automationv1.Event, cursor int64) error {
			return send(&automationv1.WatchEventsResponse{Events: happened, Cursor: cursor})
		})
}

// follow is events.Log.Follow with the events decoded.
func (s *Service) follow(
	ctx context.Context, cursor int64, filter events.Filter, deliver func([]*automationv1.Event, int64) error,
) error {
	return s.events.Follow(ctx, cursor, filter, func(entries []events.Event, cursor int64) error {
		decoded := make([]*automationv1.Event, len(entries))

		for i, entry := range entries {
			decoded[i] = &automationv1.Event{}
			if err := proto.Unmarshal(entry.Body, decoded[i]); err != nil {
				return err
			}

			decoded[i].Cursor, decoded[i].Type, decoded[i].DeviceId = entry.Position, entry.Type, entry.Key
		}

		return deliver(decoded, cursor)
	})
}

// announce logs an event for each run that was sent or ended, with causes first: the endings that freed a device,
// then the commands, then what those superseded.
func announce(ctx context.Context, tx *postgres.Tx, runs []*run, now time.Time) error {
	var endings, commands, superseded []events.Event

	for _, r := range list.Filter(runs, func(r *run) bool { return r.announced }) {
		if err := tx.Beat(ctx); err != nil {
			return err
		}

		kind, event := eventOf(r, now)

		body, err := proto.Marshal(event)
		if err != nil {
			return err
		}

		switch entry := (events.Event{Type: kind, Key: r.DeviceID, Body: body}); {
		case r.inFlight():
			commands = append(commands, entry)
		case r.ErrorCode == codeSuperseded:
			superseded = append(superseded, entry)
		default:
			endings = append(endings, entry)
		}
	}

	events.Append(tx, now, slices.Concat(endings, commands, superseded))

	return nil
}

// eventOf leaves out what the log keeps in columns.
func eventOf(r *run, now time.Time) (string, *automationv1.Event) {
	event := &automationv1.Event{TraceId: r.TraceID, ProducedAt: timestamppb.New(now)}

	switch r.Status {
	case jobrun.StatusSent:
		event.Data = &automationv1.Event_CommandRequested{CommandRequested: &automationv1.CommandRequested{
			Command: encodeCommand(r), ReadyAt: timestamppb.New(r.readyAt),
		}}

		return commandRequested, event
	case jobrun.StatusAcked:
		event.Data = &automationv1.Event_JobCompleted{JobCompleted: encodeRunBriefly(r)}

		return jobCompleted, event
	default:
		event.Data = &automationv1.Event_JobFailed{JobFailed: encodeRunBriefly(r)}

		return jobFailed, event
	}
}
