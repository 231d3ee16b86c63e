package run

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
)

// The types of event.
const (
	EventCommandRequested = "automation.command.requested.v1"
	EventJobCompleted     = "automation.job.completed.v1"
	EventJobFailed        = "automation.job.failed.v1"
)

// Events returns an event for each run that was sent or has ended, with causes first: the endings that freed a device, then the
// commands, then what those superseded.
func Events(runs []*Run, now time.Time) []*automationv1.Event {
	var endings, commands, superseded []*automationv1.Event

	// A fleet's payloads are mostly alike, and decoding one is the most expensive part of an event.
	payloads := map[string]*structpb.Struct{}

	for _, r := range runs {
		if !r.NeedsEvent {
			continue
		}

		payload, decoded := payloads[string(r.CommandPayload)]
		if !decoded {
			payload = convert.Struct(r.CommandPayload)
			payloads[string(r.CommandPayload)] = payload
		}

		switch event := r.event(payload, now); {
		case r.InFlight():
			commands = append(commands, event)
		case r.ErrorCode == CodeSuperseded:
			superseded = append(superseded, event)
		default:
			endings = append(endings, event)
		}
	}

	return slices.Concat(endings, commands, superseded)
}

// event is that of a run that has just been sent or has just ended.
func (r *Run) event(payload *structpb.Struct, now time.Time) *automationv1.Event {
	event := &automationv1.Event{DeviceId: r.DeviceID, Address: r.Address, TraceId: r.TraceID, ProducedAt: timestamppb.New(now)}

	switch r.Status {
	case Sent:
		requested := &automationv1.CommandRequested{
			Command: r.Command(payload), ReadyAt: timestamppb.New(r.readyAt), Urgent: r.urgent(),
		}
		event.Type, event.Data = EventCommandRequested, &automationv1.Event_CommandRequested{CommandRequested: requested}
	case Acked:
		event.Type, event.Data = EventJobCompleted, &automationv1.Event_JobCompleted{JobCompleted: r.BriefMessage(payload)}
	default:
		event.Type, event.Data = EventJobFailed, &automationv1.Event_JobFailed{JobFailed: r.BriefMessage(payload)}
	}

	return event
}
