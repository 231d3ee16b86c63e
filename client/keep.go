package client

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/cenkalti/backoff/v5"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

const (
	// maxKept is the most that KeepCommands takes. It is well above maxUnreported.
	maxKept = 200_000

	// keepTimeout leaves time for another call within the 3 s that Dakik waits for one.
	keepTimeout = 2 * time.Second

	// releaseEvery is how soon a run that is done is let go of. Until then the newer copy does not get its retry.
	releaseEvery = 250 * time.Millisecond
)

// keeper tells Dakik which runs a gateway that stands by is still carrying out, so that the newer copy does not get them.
type keeper struct {
	gateway  automationv1connect.GatewayServiceClient
	logger   *slog.Logger
	underWay func() []int64

	streamID int64
	cancel   context.CancelFunc
	keeping  sync.WaitGroup
}

// keepFor names the stream that stands by, or with zero none. It never waits for the server.
func (k *keeper) keepFor(ctx context.Context, streamID int64) {
	if streamID == k.streamID {
		return
	}

	if k.streamID != 0 {
		k.cancel()
	}

	if k.streamID = streamID; streamID != 0 {
		ctx, k.cancel = context.WithCancel(ctx)
		k.keeping.Go(func() { k.keep(ctx, streamID) })
	}
}

// keep has Dakik's list follow the runs under way, until there are none.
func (k *keeper) keep(ctx context.Context, streamID int64) {
	retry := newBackoff()

	for taken := false; ; {
		runIDs := k.underWay()

		err := k.send(ctx, streamID, runIDs)
		if ctx.Err() != nil {
			return
		}

		if err == nil {
			taken = true

			retry.Reset()

			if len(runIDs) == 0 || !k.awaitChange(ctx, runIDs) {
				return
			}

			continue
		}

		k.logger.WarnContext(ctx, "could not say which commands are still being carried out", "commands", len(runIDs), "error", err)

		// After a call that was taken, this is a proxy's 404.
		noSuchMethod := !taken && connect.CodeOf(err) == connect.CodeUnimplemented
		if isPermanent(err) || noSuchMethod || !backOff(ctx, retry) {
			return
		}
	}
}

func (k *keeper) send(ctx context.Context, streamID int64, runIDs []int64) error {
	ctx, cancel := context.WithTimeout(ctx, keepTimeout)
	defer cancel()

	_, err := k.gateway.KeepCommands(ctx, &automationv1.KeepCommandsRequest{StreamId: streamID, RunIds: runIDs[:min(len(runIDs), maxKept)]})

	return err
}

// awaitChange reports false if ctx ends first.
func (k *keeper) awaitChange(ctx context.Context, runIDs []int64) bool {
	for backOff(ctx, backoff.NewConstantBackOff(releaseEvery)) {
		if !slices.Equal(runIDs, k.underWay()) {
			return true
		}
	}

	return false
}
