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

// observer narrates the runs of every device but the untold, a visitor's too. Events tell of sending and of endings.
// Waiting has no event, so for that it reads the queue.
type observer struct {
	automation automationv1connect.AutomationServiceClient
	narrator   *narrator

	// mutex is held from reading the queue until it has been told, so that an event cannot make it old news.
	mutex sync.Mutex
	runs  map[int64]progress
}

// progress is what has been told of a run that has not ended.
type progress struct {
	sent, failed int32
	blocked      bool
}

func (o *observer) watch(ctx context.Context) error {
	return together(ctx, o.followEvents, o.followQueue)
}

func (o *observer) say(told line) {
	if !slices.Contains(untold, told.subject) {
		o.narrator.say(told)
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
			if err := o.tellEvent(ctx, event); err != nil {
				return err
			}
		}
	}
}

func (o *observer) tellEvent(ctx context.Context, event *automationv1.Event) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	switch data := event.GetData().(type) {
	case *automationv1.Event_CommandRequested:
		return o.tellSent(ctx, data.CommandRequested.GetCommand())
	case *automationv1.Event_JobCompleted:
		delete(o.runs, data.JobCompleted.GetId())
		o.say(ackedLine(data.JobCompleted))
	case *automationv1.Event_JobFailed:
		delete(o.runs, data.JobFailed.GetId())
		o.say(endedLine(data.JobFailed))
	}

	return nil
}

func (o *observer) tellSent(ctx context.Context, command *automationv1.Command) error {
	id, before := command.GetRunId(), command.GetAttempt()-1

	// A short retry delay can pass between two readings of the queue.
	if o.runs[id].failed < before {
		found, err := o.automation.GetRun(ctx, &automationv1.GetRunRequest{Id: id})
		if err != nil {
			return fmt.Errorf("get run %d: %w", id, err)
		}

		for _, attempt := range found.GetRun().GetAttempts() {
			if attempt.GetAttempt() == before {
				o.say(aboutRun(found.GetRun(), "failed", "%s, %s", attempt.GetErrorCode(), attempt.GetErrorMessage()))
			}
		}
	}

	o.runs[id] = progress{sent: command.GetAttempt(), failed: before}
	o.say(sentLine(command))

	return nil
}

func (o *observer) followQueue(ctx context.Context) error {
	for {
		if err := pause(ctx, pollInterval); err != nil {
			return err
		}

		if err := o.tellQueue(ctx); err != nil {
			return err
		}
	}
}

func (o *observer) tellQueue(ctx context.Context) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	page, err := o.automation.ListRuns(ctx, &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_QUEUED})
	if err != nil {
		return fmt.Errorf("list the queued runs: %w", err)
	}

	// The queue may be ahead of the events. What follows from a sending waits until that has been told.
	for _, run := range slices.Backward(page.GetRuns()) {
		told := o.runs[run.GetId()]

		if told.sent == run.GetAttempt() && told.failed < told.sent {
			told.failed = told.sent

			o.say(retryLine(run))
		}

		if !told.blocked && o.runs[run.GetBlockingRunId()].sent > 0 {
			told.blocked = true

			o.say(aboutRun(run, "queued", "the device is busy with run %d", run.GetBlockingRunId()))
		}

		o.runs[run.GetId()] = told
	}

	return nil
}
