package automation

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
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
	var (
		cursor   int64
		runIDs   []int64
		attempts []int32
	)

	batch, inFlight := postgres.IndexedBatch(), func(row pgx.Row) error { return row.Scan(&cursor, &runIDs, &attempts) }

	if devices := request.GetDeviceIds(); len(devices) > 0 {
		batch.Queue(selectAttemptsInFlight+" AND device_id = ANY ($1)", devices).QueryRow(inFlight)
	} else {
		batch.Queue(selectAttemptsInFlight).QueryRow(inFlight)
	}

	if err := s.db.Send(ctx, batch); err != nil {
		return err
	}

	if err := send(&automationv1.ReceiveCommandsResponse{}); err != nil {
		return err
	}

	if err := s.replay(ctx, runIDs, attempts, send); err != nil {
		return err
	}

	named := ofDevices(request.GetDeviceIds())
	only := func(event *automationv1.Event) bool { return event.GetType() == commandRequested && named(event) }

	return eventlog.Follow(ctx, s.events, cursor, only, func(happened []*automationv1.Event, _ int64) error {
		now := s.now()

		fresh := list.Filter(list.Map(happened, (*automationv1.Event).GetCommandRequested),
			func(requested *automationv1.CommandRequested) bool {
				return now.Before(requested.GetCommand().GetExpiresAt().AsTime())
			})

		commands := list.Map(fresh, (*automationv1.CommandRequested).GetCommand)
		if err := send(&automationv1.ReceiveCommandsResponse{Commands: commands}); err != nil {
			return err
		}

		s.meter.recordDeliveries(list.Map(fresh, func(requested *automationv1.CommandRequested) time.Time {
			return requested.GetReadyAt().AsTime()
		}), s.now())

		return nil
	})
}

// replay sends those of the attempts that are still in flight. A later attempt of the same run is left to the log.
func (s *Service) replay(
	ctx context.Context, runIDs []int64, attempts []int32, send func(*automationv1.ReceiveCommandsResponse) error,
) error {
	for start := 0; start < len(runIDs); start += replayBatch {
		ids := runIDs[start:min(start+replayBatch, len(runIDs))]

		runs, err := loadRuns(ctx, s.db, ids)
		if err != nil {
			return err
		}

		message, now := &automationv1.ReceiveCommandsResponse{}, s.now()

		for i, id := range ids {
			if r := runs[id]; r != nil && r.Attempt == attempts[start+i] && r.stillWanted(now) {
				message.Commands = append(message.Commands, encodeCommand(r, convert.Struct(r.CommandPayload)))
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

// stillWanted reports whether a receiver that has not seen the attempt in flight should act on it. One that has been
// called off, or whose run is known to have succeeded, is left to time out.
func (r *run) stillWanted(now time.Time) bool {
	return r.inFlight() && now.Before(r.expiresAt()) && !r.stopping() && !r.hasAttemptThat(column.Succeeded)
}
