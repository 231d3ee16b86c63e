package automation

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/eventlog"
)

// A poll's response ends with the command that takes it to either size. One ReportResults can answer it.
const (
	pollCommands = 1000
	pollBytes    = 512 << 10
)

var errCommandLogged = errors.New("a command has been logged")

// PollCommands returns commands in flight as soon as there are any, or none once the wait is over or stop is closed.
func (s *Service) PollCommands(
	ctx context.Context, request *automationv1.PollCommandsRequest, stop <-chan struct{},
) (*automationv1.PollCommandsResponse, error) {
	s.recordPoll(ctx, request.GetDeviceIds())

	waiting, stopWaiting := context.WithTimeout(ctx, request.GetWait().AsDuration())
	defer stopWaiting()

	go func() {
		select {
		case <-stop:
			stopWaiting()
		case <-waiting.Done():
		}
	}()

	for {
		attempts, cursor, err := s.attemptsInFlight(ctx, request.GetDeviceIds())
		if err != nil {
			return nil, err
		}

		commands, err := s.fillPoll(ctx, attempts)
		if err != nil || len(commands) > 0 {
			return &automationv1.PollCommandsResponse{Commands: commands}, err
		}

		err = s.awaitCommand(waiting, cursor, request.GetDeviceIds())
		if waiting.Err() != nil {
			return &automationv1.PollCommandsResponse{}, ctx.Err()
		}

		if err != nil {
			return nil, err
		}
	}
}

// fillPoll returns as many of the attempts' commands as fit in a response.
func (s *Service) fillPoll(ctx context.Context, attempts []attemptID) (commands []*automationv1.Command, err error) {
	// Or commands that nobody answers would fill every response, and keep the rest out.
	rand.Shuffle(len(attempts), func(i, j int) { attempts[i], attempts[j] = attempts[j], attempts[i] })

	size := 0

	for some := range slices.Chunk(attempts, loadBatch) {
		wanted, err := s.wantedCommands(ctx, some)
		if err != nil {
			return nil, err
		}

		for _, command := range wanted {
			commands, size = append(commands, command), size+proto.Size(command)

			if len(commands) == pollCommands || size >= pollBytes {
				return commands, nil
			}
		}
	}

	return commands, nil
}

// awaitCommand returns nil once the log has a command for the caller after cursor.
func (s *Service) awaitCommand(ctx context.Context, cursor int64, deviceIDs []string) error {
	err := s.followInScope(ctx, cursor, commandsOf(deviceIDs), func(entries []*eventlog.Entry, _ int64) error {
		if len(entries) > 0 {
			return errCommandLogged
		}

		return nil
	})
	if errors.Is(err, errCommandLogged) {
		return nil
	}

	return err
}
