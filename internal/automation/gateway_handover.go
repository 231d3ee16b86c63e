package automation

import (
	"context"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/rawevent"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// handoverGrace is how long an older copy has to answer or keep its unsafe commands, before the new copy gets them too.
	// It is short, since that copy may be a dead line.
	handoverGrace = 3 * time.Second
	// readKeptEvery is how often a stream that leaves commands to older copies asks whether they still keep them.
	readKeptEvery = time.Second
)

// KeepCommands records what one of the caller's streams is still carrying out.
func (s *Service) KeepCommands(ctx context.Context, request *automationv1.KeepCommandsRequest) (*automationv1.KeepCommandsResponse, error) {
	err := store.KeepRuns(ctx, s.db, request.GetStreamId(), gatewaysOfCaller(ctx), request.GetRunIds())

	return &automationv1.KeepCommandsResponse{}, err
}

// handover says which runs the older copies of a gateway may still be carrying out.
//
// A copy reports its result, and then lets go of the run. So read this first, and then whether an attempt is still wanted.
type handover struct {
	// inGrace stands for all runs, since the older copies have not had the time to say which.
	inGrace bool
	kept    map[int64]bool
}

// withholds is for a run whose command is unsafe.
func (h handover) withholds(runID int64) bool {
	return h.inGrace || h.kept[runID]
}

func (r *receiver) readHandover(ctx context.Context) (handover, error) {
	switch {
	case !r.standing.Older:
		return handover{}, nil
	case r.service.clock.Now().Before(r.graceEnds):
		return handover{inGrace: true}, nil
	default:
		kept, err := store.RunsKeptByOthers(ctx, r.service.db, r.stream.gateway, r.stream.id)

		return handover{kept: kept}, err
	}
}

// onRelease calls wake once an attempt that was withheld for h may be free to go, unless ctx ends first.
func (r *receiver) onRelease(ctx context.Context, h handover, wake func()) {
	switch {
	case len(r.withheld) == 0:
	case h.inGrace:
		timer := r.service.clock.AfterFunc(r.service.clock.Until(r.graceEnds), wake)
		context.AfterFunc(ctx, func() { timer.Stop() })
	default:
		runIDs := runIDsOfAttempts(r.withheld)

		go func() {
			r.waitWhileKept(ctx, runIDs)
			wake()
		}()
	}
}

// waitWhileKept also returns if it cannot tell.
func (r *receiver) waitWhileKept(ctx context.Context, runIDs []int64) {
	for sleep.For(ctx, readKeptEvery) {
		kept, err := store.RunsKeptByOthers(ctx, r.service.db, r.stream.gateway, r.stream.id)
		if err != nil || slices.ContainsFunc(runIDs, func(id int64) bool { return !kept[id] }) {
			return
		}
	}
}

// withholdRetries returns the commands that may go now. An attempt can time out while an older copy still waits for the
// device, and only that copy would know the retry for a repeat.
func (r *receiver) withholdRetries(ctx context.Context, commands []*rawevent.Command) ([]*rawevent.Command, error) {
	if !slices.ContainsFunc(commands, isUnsafeRetry) {
		return commands, nil
	}

	h, err := r.readHandover(ctx)
	if err != nil {
		return nil, err
	}

	var due []*rawevent.Command

	for _, command := range commands {
		if isUnsafeRetry(command) && h.withholds(command.RunID) {
			r.withheld = append(r.withheld, attemptID{command.RunID, command.Attempt})
		} else {
			due = append(due, command)
		}
	}

	return due, nil
}

func isUnsafeRetry(command *rawevent.Command) bool {
	return !command.Safe && command.Attempt > 1
}
