package client_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

func TestWorkerHoldsNoMoreTasksThanItHasSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := (&fakeWorkerService{waiting: 10, following: 10, reportErr: errUnavailable}).start(t, 3, taking(time.Second))
		require.Equal(t, 3, d.after(time.Minute).given, "a slot is held until its result is taken")

		d.change(func() { d.reportErr = nil })

		for range 200 {
			seen := d.after(100 * time.Millisecond)
			require.LessOrEqual(t, seen.given-len(seen.results), 3)
		}

		seen := d.after(0)
		require.Len(t, seen.results, 20)
		require.Zero(t, seen.heartbeats, "fast tasks need none")
	})
}

func TestAResultsSlotTakesTheNextTaskUntilTheStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := (&fakeWorkerService{waiting: 1, following: 100}).start(t, 1, taking(time.Second))
		require.Equal(t, 1, d.after(3500*time.Millisecond).polls)

		d.stop()
		require.NoError(t, <-d.stopped)

		seen := d.after(0)
		require.Equal(t, 4, seen.given)
		require.Len(t, seen.results, 4)
	})
}

func TestTasksOnTheirWayAtTheStopAreDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := (&fakeWorkerService{waiting: 5}).start(t, 2, taking(time.Second))

		d.stop()
		require.NoError(t, <-d.stopped)
		require.Len(t, d.after(0).results, 2)
	})
}

func TestLargeResultsAreSpreadOverRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		output := object(t, map[string]any{"body": strings.Repeat("x", 200<<10)})

		d := (&fakeWorkerService{waiting: 64}).start(t, 0, func(context.Context, *workflowv1.Task) (*structpb.Struct, error) { return output, nil })

		seen := d.after(time.Second)
		require.Len(t, seen.results, 64)
		require.Greater(t, seen.largestRequest, 400<<10)
		require.Less(t, seen.largestRequest, 1<<20)
	})
}

func TestHeartbeatsCutAHandlerShort(t *testing.T) {
	for why, c := range map[string]struct {
		fakeWorkerService *fakeWorkerService
		at                time.Duration
	}{
		"attempt is over": {&fakeWorkerService{waiting: 1, heartbeatErr: connect.NewError(connect.CodeFailedPrecondition, "")}, 10 * time.Second},
		"been cancelled":  {&fakeWorkerService{waiting: 1, cancelRequested: true}, 10 * time.Second},
		"no heartbeat":    {&fakeWorkerService{waiting: 1, heartbeatErr: errUnavailable}, 30 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := c.fakeWorkerService.start(t, 1, untilCutShort)
			require.Empty(t, d.after(c.at-time.Second).results, why)

			results := d.after(2 * time.Second).results
			require.Len(t, results, 1, why)
			require.Equal(t, "TIMEOUT", results[0].GetError().GetCode())
			require.Contains(t, results[0].GetError().GetMessage(), why)
			require.False(t, results[0].GetError().GetPermanent())
		})
	}
}

func TestACancelledHandlerIsKeptAliveAndItsSuccessCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seen := (&fakeWorkerService{waiting: 1, cancelRequested: true}).start(t, 1, taking(55*time.Second)).after(time.Hour)

		require.Equal(t, 5, seen.heartbeats)
		require.Nil(t, seen.results[0].GetError())
	})
}

func TestAHandlerOutlastsAShortOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := (&fakeWorkerService{waiting: 1, heartbeatErr: errUnavailable}).start(t, 1, untilCutShort)

		d.after(20 * time.Second)
		d.change(func() { d.heartbeatErr = nil })
		require.Empty(t, d.after(time.Hour).results)
	})
}

func TestAStopCancelsHandlersAndThenLeavesThemBehind(t *testing.T) {
	for wait, handler := range map[time.Duration]client.TaskHandler{5 * time.Second: untilCutShort, 6 * time.Second: taking(time.Minute)} {
		synctest.Test(t, func(t *testing.T) {
			d := (&fakeWorkerService{waiting: 1}).start(t, 1, handler)
			d.after(time.Second)

			began := time.Now()

			d.stop()
			require.NoError(t, <-d.stopped)
			require.Equal(t, wait+travel, time.Since(began))
			require.Equal(t, "TIMEOUT", d.after(time.Minute).results[0].GetError().GetCode())
		})
	}
}

func TestAStopGivesUpOnAServerThatTakesNoResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := (&fakeWorkerService{waiting: 3, reportErr: errUnavailable}).start(t, 0, taking(0))

		d.stop()
		require.ErrorContains(t, <-d.stopped, "results that Dakik has not taken")
	})
}

func TestWorkerBacksOffAndComesBack(t *testing.T) {
	notFound := connect.NewError(connect.CodeUnimplemented, "404")

	synctest.Test(t, func(t *testing.T) {
		require.ErrorIs(t, <-(&fakeWorkerService{pollErr: notFound}).start(t, 0, taking(0)).stopped, notFound)

		d := new(fakeWorkerService).start(t, 0, taking(0))
		d.change(func() { d.pollErr, d.waiting = notFound, 1 })
		require.Less(t, d.after(80*time.Second).polls, 35)

		d.change(func() { d.pollErr = nil })
		require.Len(t, d.after(6*time.Second).results, 1)
	})
}

func TestWorkerRefusesABadConfig(t *testing.T) {
	handlers := map[string]client.TaskHandler{"work": taking(0)}

	for want, config := range map[string]client.WorkerConfig{
		"no Handlers": {},
		"is nil":      {Handlers: map[string]client.TaskHandler{"work": nil}},
		"UTF-8":       {Handlers: map[string]client.TaskHandler{"\xff": taking(0)}},
		"Concurrency": {Handlers: handlers, Concurrency: -1},
		"StopTimeout": {Handlers: handlers, StopTimeout: -1},
	} {
		require.ErrorContains(t, new(client.Client).RunWorker(t.Context(), config), want)
	}
}
