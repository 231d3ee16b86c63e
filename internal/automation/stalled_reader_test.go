package automation_test

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
)

// stall calls a streaming method more often than the pool has connections, and returns once each call is stuck in
// sending the message that follows those to skip.
func stall[Request, Response any](
	t *testing.T, method func(context.Context, Request, func(Response) error) error, request Request, skip int,
) {
	t.Helper()

	var calls sync.WaitGroup

	t.Cleanup(calls.Wait)

	stuck := make(chan struct{})

	for caller := range 20 {
		// With one actor, the streams of commands would be copies of one gateway.
		ctx, sent := audit.WithActor(t.Context(), audit.Actor{ID: strconv.Itoa(caller)}), 0

		calls.Go(func() {
			_ = method(ctx, request, func(Response) error {
				if sent++; sent <= skip {
					return nil
				}

				stuck <- struct{}{}

				<-t.Context().Done()

				return t.Context().Err()
			})
		})

		select {
		case <-stuck:
		case <-time.After(time.Minute):
			require.FailNow(t, "a stream could not begin")
		}
	}
}

func TestAStreamKeepsNoConnectionWhileItWaitsForItsReader(t *testing.T) {
	f := newFixture(t)
	f.create()
	command, service := f.occupy(), f.Replica.Automation

	stall(t, service.ExportJobs, &automationv1.ExportJobsRequest{}, 0)
	stall(t, service.ExportRuns, &automationv1.ExportRunsRequest{}, 0)
	stall(t, service.WatchEvents, &automationv1.WatchEventsRequest{Cursor: new(int64(0))}, 1)
	stall(t, service.ReceiveCommands, &automationv1.ReceiveCommandsRequest{}, 1)

	require.Zero(t, f.count("pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'"))
	f.ack(command)
}
