package automation

import (
	"context"
	"errors"
	"slices"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/rawevent"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	// maxUncheckedAge is how long after it was logged a command is passed on without asking whether it is still wanted.
	// It is short, since a burst is logged all at once, and a hold should not have to watch it go by.
	maxUncheckedAge = 100 * time.Millisecond
	// replayBatch keeps a message under 4 MiB even if every payload is as large as it may be.
	replayBatch = 40
)

var errOvertaken = errors.New("a newer copy of the gateway has connected")

// receiver is one call of ReceiveCommands.
//
// A new copy records its stream first, and then takes its place in the log. An older one reads the log first, and then
// checks that it is still the newest. So a command that is logged after that place goes only to the new copy, and one
// that was logged before it is in the new copy's replay until it is answered.
type receiver struct {
	service   *Service
	stream    *gatewayStream
	deviceIDs []string
	send      func(*automationv1.ReceiveCommandsResponse) error

	// standing is as of the last check.
	standing standing
	cursor   int64

	// graceEnds counts from the stream's opening, which is when the older copies were overtaken at the latest.
	graceEnds time.Time
	// withheld are the attempts that are left to older copies for now.
	withheld []attemptID
}

// ReceiveCommands sends an empty message, then the commands in flight, then new ones, until ctx ends. While a newer copy
// of the gateway is open it stands by, and afterwards begins again. Between two such beginnings a stream gets each attempt
// at most once, and a device's commands in order.
//
// New commands are not decoded: see storedCommands.
func (s *Service) ReceiveCommands(
	ctx context.Context,
	request *automationv1.ReceiveCommandsRequest,
	send func(*automationv1.ReceiveCommandsResponse) error,
) error {
	stream, err := s.streams.open(ctx, run.Gateway{DeviceIDs: request.GetDeviceIds(), Scope: scope.From(ctx)})
	if err != nil {
		return err
	}
	defer s.streams.close(ctx, stream)

	r := &receiver{service: s, stream: stream, deviceIDs: request.GetDeviceIds(), send: send, graceEnds: s.clock.Now().Add(handoverGrace)}

	for {
		if err := r.standBy(ctx); err != nil {
			return err
		}

		if err := r.serve(ctx); !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// check returns errOvertaken if a newer copy has appeared since the last check.
func (r *receiver) check(ctx context.Context) error {
	latest, err := r.service.streams.check(ctx, r.stream)
	if err != nil {
		return err
	}

	before := r.standing
	r.standing = latest

	switch {
	case latest.expired:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_DATABASE_UNAVAILABLE, "this replica could not renew the stream in time; connect again")
	case latest.overtaken != before.overtaken:
		return errOvertaken
	default:
		return nil
	}
}

// standBy returns once the stream is the newest copy.
func (r *receiver) standBy(ctx context.Context) error {
	for {
		if err := r.check(ctx); err != nil && !errors.Is(err, errOvertaken) {
			return err
		}

		if !r.standing.Newer {
			return nil
		}

		if err := r.send(&automationv1.ReceiveCommandsResponse{Standby: true, StreamId: r.stream.id}); err != nil {
			return err
		}

		unchanged, cancel := r.service.streams.untilChange(ctx, r.stream, r.standing)
		keepAlive := r.service.clock.AfterFunc(eventlog.KeepAlive, cancel)

		<-unchanged.Done()
		keepAlive.Stop()
	}
}

// serve sends commands until the stream is overtaken, or fails.
func (r *receiver) serve(ctx context.Context) error {
	// What it kept while it stood by would be out of date by the next time, when it may be a dead line.
	if r.standing.overtaken > 0 {
		if err := store.KeepRuns(ctx, r.service.db, r.stream.id, r.stream.gateway, nil); err != nil {
			return err
		}
	}

	attempts, cursor, err := r.service.attemptsInFlight(ctx, r.deviceIDs)
	if err != nil {
		return err
	}

	for r.cursor = cursor; ; attempts = r.withheld {
		// Each round starts the time to the next keep-alive afresh, so it begins with one.
		if err := r.send(&automationv1.ReceiveCommandsResponse{}); err != nil {
			return err
		}

		known := r.standing

		h, err := r.readHandover(ctx)
		if err != nil {
			return err
		}

		if r.withheld, err = r.replay(ctx, attempts, h); err != nil {
			return err
		}

		unchanged, cancel := r.service.streams.untilChange(ctx, r.stream, known)
		r.onRelease(unchanged, h, cancel)

		err = r.follow(ctx, unchanged)

		cancel()

		if err != nil {
			return err
		}

		if err := r.check(ctx); err != nil {
			return err
		}
	}
}

// replay sends those of the attempts that are still wanted, and returns those that it has withheld.
func (r *receiver) replay(ctx context.Context, attempts []attemptID, h handover) (withheld []attemptID, err error) {
	for some := range slices.Chunk(attempts, loadBatch) {
		commands, err := r.service.wantedCommands(ctx, some)
		if err != nil {
			return nil, err
		}

		var due []*automationv1.Command

		for _, command := range commands {
			if !command.GetSafe() && h.withholds(command.GetRunId()) {
				withheld = append(withheld, attemptID{command.GetRunId(), command.GetAttempt()})
			} else {
				due = append(due, command)
			}
		}

		for message := range slices.Chunk(due, replayBatch) {
			if err := r.sendCommands(ctx, &automationv1.ReceiveCommandsResponse{Commands: message}); err != nil {
				return nil, err
			}
		}
	}

	return withheld, nil
}

// follow sends the commands in the log, and returns nil when unchanged ends or it has withheld one.
func (r *receiver) follow(ctx, unchanged context.Context) error {
	var failed error

	unchanged, stop := context.WithCancel(unchanged)
	defer stop()

	before := len(r.withheld)

	err := r.service.followInScope(unchanged, r.cursor, commandsOf(r.deviceIDs), func(entries []*eventlog.Entry, reached int64) error {
		r.cursor, failed = reached, r.deliver(ctx, entries)
		if len(r.withheld) > before {
			stop()
		}

		return failed
	})
	if failed == nil && unchanged.Err() != nil {
		return context.Cause(ctx)
	}

	return err
}

func (r *receiver) deliver(ctx context.Context, entries []*eventlog.Entry) error {
	logged, err := parseCommands(entries)
	if err != nil {
		return err
	}

	now := r.service.now()
	behind := len(logged) > 0 && now.Sub(logged[0].ProducedAt) >= maxUncheckedAge

	commands, err := r.withholdRetries(ctx, list.Filter(logged, func(command *rawevent.Command) bool { return now.Before(command.ExpiresAt) }))
	if err != nil {
		return err
	}

	// A stream that keeps up costs a read only for a retry, since another copy may just have reported that the run succeeded.
	if behind || slices.ContainsFunc(commands, isUnsafeRetry) {
		if commands, err = r.dropUnwanted(ctx, commands); err != nil {
			return err
		}
	}

	if len(commands) == 0 {
		return r.send(&automationv1.ReceiveCommandsResponse{})
	}

	if err := r.sendCommands(ctx, storedCommands(commands)); err != nil {
		return err
	}

	r.service.metrics.RecordDeliveries(list.Map(commands, func(command *rawevent.Command) time.Time { return command.ReadyAt }))

	return nil
}

// dropUnwanted leaves out the unsafe commands that have been held, cancelled or answered since they were logged.
func (r *receiver) dropUnwanted(ctx context.Context, commands []*rawevent.Command) ([]*rawevent.Command, error) {
	unsafe := list.Filter(commands, func(command *rawevent.Command) bool { return !command.Safe })
	if len(unsafe) == 0 {
		return commands, nil
	}

	wanted, err := r.service.WantedAttempts(ctx, list.Map(unsafe, func(command *rawevent.Command) int64 { return command.RunID }))

	return list.Filter(commands, func(command *rawevent.Command) bool { return command.Safe || wanted[command.RunID] == command.Attempt }), err
}

// sendCommands sends a message that has commands, unless the stream has been overtaken.
func (r *receiver) sendCommands(ctx context.Context, message *automationv1.ReceiveCommandsResponse) error {
	if err := r.check(ctx); err != nil {
		return err
	}

	return r.send(message)
}
