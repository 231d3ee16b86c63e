package demo

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

const pollInterval = 200 * time.Millisecond

// observer prints the runs of every device but the unreported ones, a visitor's too. Sending and ending have events.
// Waiting has no event, so for that it reads the queue.
type observer struct {
	automation automationv1connect.AutomationServiceClient
	printer    *printer

	// mutex is held from reading the queue until it has been printed, so that an event cannot outdate it.
	mutex sync.Mutex
	runs  map[int64]progress
}

// progress is what has been printed of a run that has not ended.
type progress struct {
	sent, failed     int32
	blocked, limited bool
}

func (o *observer) watch(ctx context.Context) error {
	return runConcurrently(ctx, o.followEvents, o.followQueue)
}

func (o *observer) print(entry line) {
	if !slices.Contains(unreportedDevices, entry.subject) {
		o.printer.print(entry)
	}
}

func (o *observer) followEvents(ctx context.Context) error {
	// From the start of the log, so that it does not matter whether the operator is quicker.
	events, err := o.automation.WatchEvents(ctx, &automationv1.WatchEventsRequest{Cursor: new(int64(0))})
	if err != nil {
		return fmt.Errorf("watch events: %w", err)
	}
	defer events.Close()

	for {
		message, err := events.Receive()
		if err != nil {
			return fmt.Errorf("watch events: %w", err)
		}

		for _, event := range message.GetEvents() {
			if err := o.printEvent(ctx, event); err != nil {
				return err
			}
		}
	}
}

func (o *observer) printEvent(ctx context.Context, event *automationv1.Event) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	switch data := event.GetData().(type) {
	case *automationv1.Event_CommandRequested:
		return o.printSent(ctx, data.CommandRequested.GetCommand())
	case *automationv1.Event_JobCompleted:
		delete(o.runs, data.JobCompleted.GetId())
		o.print(ackedLine(data.JobCompleted))
	case *automationv1.Event_JobFailed:
		delete(o.runs, data.JobFailed.GetId())
		o.print(endedLine(data.JobFailed))
	}

	return nil
}

func (o *observer) printSent(ctx context.Context, command *automationv1.Command) error {
	id, before := command.GetRunId(), command.GetAttempt()-1

	// A short retry delay can pass between two readings of the queue.
	if o.runs[id].failed < before {
		found, err := o.automation.GetRun(ctx, &automationv1.GetRunRequest{Id: id})
		if err != nil {
			return fmt.Errorf("get run %d: %w", id, err)
		}

		for _, attempt := range found.GetRun().GetAttempts() {
			if attempt.GetAttempt() == before {
				o.print(runLine(found.GetRun(), "failed", "%s, %s", attempt.GetErrorCode(), attempt.GetErrorMessage()))
			}
		}
	}

	o.runs[id] = progress{sent: command.GetAttempt(), failed: before}
	o.print(sentLine(command))

	return nil
}

func (o *observer) followQueue(ctx context.Context) error {
	for {
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}

		if err := o.printQueue(ctx); err != nil {
			return err
		}
	}
}

func (o *observer) printQueue(ctx context.Context) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	page, err := o.automation.ListRuns(ctx, &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_QUEUED})
	if err != nil {
		return fmt.Errorf("list the queued runs: %w", err)
	}

	// The queue may be ahead of the events. What follows from a sending waits until that has been printed.
	for _, run := range slices.Backward(page.GetRuns()) {
		printed := o.runs[run.GetId()]

		if printed.sent == run.GetAttempt() && printed.failed < printed.sent {
			printed.failed = printed.sent

			o.print(retryLine(run))
		}

		if !printed.blocked && o.runs[run.GetBlockingRunId()].sent > 0 {
			printed.blocked = true

			o.print(runLine(run, "queued", "the device is busy with run %d", run.GetBlockingRunId()))
		}

		if !printed.limited && printed.sent == 0 && run.GetWaitReason() == automationv1.WaitReason_WAIT_REASON_LIMIT {
			printed.limited = true

			o.print(runLine(run, "waits", "for its turn in the group %s of the limit %q", run.GetLimitGroup(), run.GetLimitName()))
		}

		o.runs[run.GetId()] = printed
	}

	return nil
}
