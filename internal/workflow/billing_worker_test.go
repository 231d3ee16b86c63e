package workflow_test

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// billingWorker is the real worker loop. Its handlers spend their time by moving the clock, so executions must run one
// at a time.
type billingWorker struct {
	*fixture

	// alwaysSucceed turns off the failures.
	alwaysSucceed atomic.Bool
}

func (f *fixture) startBillingWorker(flows billingFlows) *billingWorker {
	w, handlers := &billingWorker{fixture: f}, map[string]client.TaskHandler{}

	for i, step := range flows.Steps {
		handlers[step.Name] = func(_ context.Context, task *workflowv1.Task) (*structpb.Struct, error) {
			if task.GetUndo() {
				f.Clock.Advance(time.Duration(step.UndoDuration) * time.Second)

				return nil, nil
			}

			f.Clock.Advance(time.Duration(step.Duration) * time.Second)

			if n := int(task.GetInput().GetFields()["n"].GetNumberValue()); !w.alwaysSucceed.Load() && int(task.GetAttempt()) <= flows.FailedAttempts[n][i] {
				return nil, &client.Failure{Code: "CONFLICT"}
			}

			return nil, nil
		}
	}

	stopped := make(chan struct{})

	go func() {
		defer close(stopped)

		assert.NoError(f.t, f.RunWorker(f.t.Context(), client.WorkerConfig{Handlers: handlers}))
	}()

	f.t.Cleanup(func() { <-stopped })

	return w
}

// runUntilSettled plays the leader until the execution has ended or needs an operator.
func (w *billingWorker) runUntilSettled(id int64) int64 {
	w.t.Helper()

	for {
		switch execution := w.execution(id); execution.GetAwaiting() {
		case workflowv1.Awaited_AWAITED_UNSPECIFIED, workflowv1.Awaited_AWAITED_OPERATOR:
			return id
		case workflowv1.Awaited_AWAITED_RETRY:
			w.advance(w.Clock.Until(execution.GetAwaitingUntil().AsTime()))
		default:
			time.Sleep(2 * time.Millisecond)
		}
	}
}

func (w *billingWorker) redrive(ids []int64) {
	w.t.Helper()
	w.alwaysSucceed.Store(true)

	for _, id := range ids {
		require.NoError(w.t, w.tryRedrive(id, false))
		w.requireStatus(w.runUntilSettled(id), "SUCCEEDED")
	}
}
