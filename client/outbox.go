package client

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

const (
	maxBatchResults = 1000

	// maxBatchBytes is far below Dakik's 4 MiB, and below the 1 MiB at which proxies commonly stop.
	maxBatchBytes = 512 << 10

	// maxUnreported results stop the gateway from acting, which bounds the outbox.
	maxUnreported = 100_000

	reportTimeout = 30 * time.Second
)

// outbox keeps results until the server has taken them. One request is under way at a time, and whatever
// arrives meanwhile forms the next, so batching adds no delay.
type outbox struct {
	gateway automationv1connect.GatewayServiceClient
	logger  *slog.Logger

	mutex sync.Mutex
	// changed is signalled when results come or go, and on closing.
	changed *sync.Cond
	queue   []*automationv1.Result
	queued  map[attemptID]bool
	closed  bool
}

type attemptID struct {
	run     int64
	attempt int32
}

func newOutbox(gateway automationv1connect.GatewayServiceClient, logger *slog.Logger) *outbox {
	o := &outbox{gateway: gateway, logger: logger, queued: map[attemptID]bool{}}
	o.changed = sync.NewCond(&o.mutex)

	return o
}

// add queues a result, unless it is there already: each new stream repeats every command that is unanswered.
func (o *outbox) add(runID int64, attempt int32, result outcome) {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	if id := (attemptID{runID, attempt}); !o.queued[id] {
		o.push(id, result)
	}
}

// repeat queues a result that has a new output, behind the old one, which may be on its way. It reports false once the
// outbox is closed.
func (o *outbox) repeat(runID int64, attempt int32, result outcome) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	if !o.closed {
		o.push(attemptID{runID, attempt}, result)
	}

	return !o.closed
}

func (o *outbox) push(id attemptID, result outcome) {
	o.queued[id] = true
	o.queue = append(o.queue, &automationv1.Result{RunId: id.run, Attempt: id.attempt, Error: result.err, Output: result.output})
	o.changed.Broadcast()
}

// runIDs returns the run of each result that the server has yet to take.
func (o *outbox) runIDs() []int64 {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	runIDs := make([]int64, len(o.queue))
	for i, result := range o.queue {
		runIDs[i] = result.GetRunId()
	}

	return runIDs
}

// close says that no more results will come.
func (o *outbox) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	o.closed = true
	o.changed.Broadcast()
}

// waitForRoom returns once the outbox is not full, or ctx has ended.
func (o *outbox) waitForRoom(ctx context.Context) {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	for len(o.queue) >= maxUnreported && ctx.Err() == nil {
		stop := context.AfterFunc(ctx, o.wake)
		o.changed.Wait()
		stop()
	}
}

func (o *outbox) wake() {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	o.changed.Broadcast()
}

// deliver reports results until the outbox is closed and empty. It gives up when ctx ends, or when the server
// refuses for good.
func (o *outbox) deliver(ctx context.Context) error {
	retry := newBackoff()

	for batch := o.nextBatch(); len(batch) > 0; batch = o.nextBatch() {
		err := o.report(ctx, batch)
		if err == nil {
			o.remove(len(batch))
			retry.Reset()

			continue
		}

		if isPermanent(err) {
			return fmt.Errorf("report results: %w", err)
		}

		o.logger.WarnContext(ctx, "could not report results", "results", len(batch), "error", err)

		if !backOff(ctx, retry) {
			return fmt.Errorf("stopped with results that Dakik has not taken, so it may send their commands again: %w", err)
		}
	}

	return nil
}

func (o *outbox) report(ctx context.Context, batch []*automationv1.Result) error {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()

	_, err := o.gateway.ReportResults(ctx, &automationv1.ReportResultsRequest{Results: batch})

	return err
}

// nextBatch waits for results and returns the oldest, which stay queued. It returns none after the last.
func (o *outbox) nextBatch() []*automationv1.Result {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	for len(o.queue) == 0 && !o.closed {
		o.changed.Wait()
	}

	count, size := 0, 0
	for count < min(len(o.queue), maxBatchResults) && size < maxBatchBytes {
		size += proto.Size(o.queue[count])
		count++
	}

	return slices.Clone(o.queue[:count])
}

func (o *outbox) remove(count int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	for range count {
		result := shift(&o.queue)
		delete(o.queued, attemptID{result.GetRunId(), result.GetAttempt()})
	}

	o.changed.Broadcast()
}
