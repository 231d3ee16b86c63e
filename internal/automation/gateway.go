package automation

import (
	"context"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
)

// replayBatch keeps a message under 4 MiB even if every payload is as large as it may be.
const replayBatch = 40

// ReceiveCommands sends an empty message, then the commands in flight, then new ones, until ctx ends.
// One stream gets each attempt at most once, and a device's commands in order.
func (s *Service) ReceiveCommands(
	ctx context.Context,
	request *automationv1.ReceiveCommandsRequest,
	send func(*automationv1.ReceiveCommandsResponse) error,
) error {
	inFlight, err := store.SnapshotAttempts(ctx, s.db, request.GetDeviceIds())
	if err != nil {
		return err
	}

	if err := send(&automationv1.ReceiveCommandsResponse{}); err != nil {
		return err
	}

	if err := s.replay(ctx, inFlight, send); err != nil {
		return err
	}

	named := ofDevices(request.GetDeviceIds())
	only := func(event *automationv1.Event) bool {
		return event.GetType() == run.EventCommandRequested && named(event)
	}

	return eventlog.Follow(ctx, s.events, inFlight.Cursor, only, func(events []*automationv1.Event, _ int64) error {
		now := s.now()

		fresh := list.Filter(list.Map(events, (*automationv1.Event).GetCommandRequested),
			func(requested *automationv1.CommandRequested) bool {
				return now.Before(requested.GetCommand().GetExpiresAt().AsTime())
			})

		commands := list.Map(fresh, (*automationv1.CommandRequested).GetCommand)
		if err := send(&automationv1.ReceiveCommandsResponse{Commands: commands}); err != nil {
			return err
		}

		s.metrics.RecordDeliveries(list.Map(fresh, func(requested *automationv1.CommandRequested) time.Time {
			return requested.GetReadyAt().AsTime()
		}))

		return nil
	})
}

// replay sends those of the attempts that are still in flight. A later attempt of the same run is left to the log.
func (s *Service) replay(ctx context.Context, inFlight store.Snapshot, send func(*automationv1.ReceiveCommandsResponse) error) error {
	for start := 0; start < len(inFlight.RunIDs); start += replayBatch {
		ids := inFlight.RunIDs[start:min(start+replayBatch, len(inFlight.RunIDs))]

		runs, err := store.LoadRuns(ctx, s.db, ids)
		if err != nil {
			return err
		}

		message, now := &automationv1.ReceiveCommandsResponse{}, s.now()

		for i, id := range ids {
			if r := runs[id]; r != nil && r.Attempt == inFlight.Attempts[start+i] && r.StillWanted(now) {
				message.Commands = append(message.Commands, r.Command(convert.Struct(r.CommandPayload)))
			}
		}

		if len(message.GetCommands()) == 0 {
			continue
		}

		if err := send(message); err != nil {
			return err
		}
	}

	return nil
}

// ReportResults takes in devices' results. It is safe to repeat.
func (s *Service) ReportResults(
	ctx context.Context, request *automationv1.ReportResultsRequest,
) (*automationv1.ReportResultsResponse, error) {
	effects, err := s.dispatcher.TakeResults(ctx, request.GetResults())
	if err != nil {
		return nil, err
	}

	return &automationv1.ReportResultsResponse{Effects: effects}, nil
}
