package client

import (
	"context"
	"fmt"
	"time"

	"connectrpc.com/connect/v2"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const (
	maxPolledTasks = 1000

	// promptAnswer is how soon a poll is taken to return if tasks are waiting.
	promptAnswer = 500 * time.Millisecond
)

// poll fills free slots with tasks until the worker stops, or until the server refuses for good.
func (w *worker) poll() error {
	var (
		retry     = newBackoff()
		connected bool
	)

	for slots := w.reserve(); slots > 0; slots = w.reserve() {
		asked := time.Now()

		tasks, err := w.ask(slots)
		w.fill(slots, tasks)

		connected = connected || err == nil

		// A proxy may answer 404 while Dakik restarts behind it. From the start, that is a wrong URL.
		wrongURL := !connected && connect.CodeOf(err) == connect.CodeUnimplemented
		if isPermanent(err) || wrongURL {
			return fmt.Errorf("poll for tasks: %w", err)
		}

		if err != nil && w.taking.Err() == nil {
			w.config.Logger.Warn("could not poll for tasks; trying again", "error", err)
		}

		// A replica that is stopping answers at once with nothing, and must not be called at the fastest rate.
		if len(tasks) > 0 || err == nil && time.Since(asked) > promptAnswer {
			retry.Reset()
		} else {
			backOff(w.taking, retry)
		}
	}

	return nil
}

// reserve waits for a free slot and takes all that there are. It returns 0 once the worker is stopping.
func (w *worker) reserve() (slots int) {
	select {
	case w.slots <- struct{}{}:
	case <-w.taking.Done():
	}

	if w.taking.Err() != nil {
		return 0
	}

	for slots = 1; slots < maxPolledTasks; slots++ {
		select {
		case w.slots <- struct{}{}:
		default:
			return slots
		}
	}

	return slots
}

func (w *worker) ask(slots int) ([]*workflowv1.Task, error) {
	ctx, cancel := context.WithTimeout(w.acting, maxSilence)
	defer cancel()

	// A stop spares a young poll: tasks may be on their way in it, and would have to time out.
	spared := time.Now().Add(promptAnswer)
	defer context.AfterFunc(w.taking, func() { time.AfterFunc(time.Until(spared), cancel) })()

	response, err := w.service.PollTasks(ctx, &workflowv1.PollTasksRequest{Handlers: w.names, MaxTasks: int32(slots)})

	return response.GetTasks(), err
}
