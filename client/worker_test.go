package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// workerFixture is a live server with one workflow, whose steps all go to the handler "work" and are retried once.
type workerFixture struct {
	*dakiktest.Server

	t *testing.T
}

func newWorkerFixture(t *testing.T, timeout time.Duration, steps ...string) *workerFixture {
	t.Helper()

	w := &workerFixture{Server: dakiktest.StartLive(t), t: t}
	workflow := &workflowv1.Workflow{Name: "flow"}

	for _, name := range steps {
		workflow.Steps = append(workflow.Steps, &workflowv1.Step{
			Name:    name,
			Action:  &workflowv1.Step_Task{Task: &workflowv1.TaskAction{Handler: "work"}},
			Retry:   &automationv1.RetryPolicy{Delays: []*durationpb.Duration{{}}},
			Timeout: durationpb.New(timeout),
		})
	}

	_, err := w.Workflow.ApplyWorkflow(t.Context(), &workflowv1.ApplyWorkflowRequest{Workflow: workflow})
	require.NoError(t, err)

	return w
}

func (w *workerFixture) start(input map[string]any) int64 {
	started, err := w.Workflow.StartExecution(w.t.Context(), &workflowv1.StartExecutionRequest{Workflow: "flow", Input: object(w.t, input)})
	require.NoError(w.t, err)

	return started.GetExecution().GetId()
}

// work runs a worker until ctx ends, and returns a function that waits for it.
func (w *workerFixture) work(ctx context.Context, handler client.TaskHandler) (wait func()) {
	var running sync.WaitGroup

	worker := dial(w.t, w.URL, w.NewKey("worker", apiv1.Role_ROLE_WORKER).GetSecret())

	running.Go(func() {
		assert.NoError(w.t, worker.RunWorker(ctx, client.WorkerConfig{
			Handlers: map[string]client.TaskHandler{"work": handler},
			Logger:   slog.New(slog.NewTextHandler(w.t.Output(), nil)),
		}))
	})
	w.t.Cleanup(running.Wait)

	return running.Wait
}

func (w *workerFixture) ended(id int64) (execution *workflowv1.Execution) {
	require.EventuallyWithT(w.t, func(check *assert.CollectT) {
		found, err := w.Workflow.GetExecution(w.t.Context(), &workflowv1.GetExecutionRequest{Id: id})
		require.NoError(check, err)
		require.NotNil(check, found.GetExecution().GetEndedAt())

		execution = found.GetExecution()
	}, time.Minute, 10*time.Millisecond)

	return execution
}

// codes lists how each of an execution's attempts ended.
func (w *workerFixture) codes(id int64) (codes []string) {
	listed, err := w.Workflow.ListTransitions(w.t.Context(), &workflowv1.ListTransitionsRequest{ExecutionId: id})
	require.NoError(w.t, err)

	for _, transition := range listed.GetTransitions() {
		codes = append(codes, transition.GetError().GetCode())
	}

	return codes
}

func TestWorkerPassesOutputsFromStepToStep(t *testing.T) {
	w := newWorkerFixture(t, time.Minute, "first", "second")

	w.work(t.Context(), client.Typed(func(_ context.Context, task *workflowv1.Task, input meter) (meter, error) {
		earlier, _, err := client.Output[meter](task, "first")

		return meter{Units: input.Units + earlier.Units}, err
	}))

	execution := w.ended(w.start(map[string]any{"units": 21}))
	require.Equal(t, map[string]any{"units": 42.0, "serial": "0"}, execution.GetOutputs().AsMap()["second"])
}

func TestWorkerReportsEachKindOfError(t *testing.T) {
	cases := map[string]struct {
		act  func() error
		want []string
	}{
		"failure":   {func() error { return fmt.Errorf("wrapped: %w", errLowPressure) }, []string{"LOW_PRESSURE", "LOW_PRESSURE"}},
		"permanent": {func() error { return &client.Failure{Code: "GONE", Message: "\xff\x00", Permanent: true} }, []string{"GONE"}},
		"error":     {func() error { return io.ErrUnexpectedEOF }, []string{"WORKER_ERROR", "WORKER_ERROR"}},
		"deadline":  {func() error { return fmt.Errorf("charge: %w", context.DeadlineExceeded) }, []string{"TIMEOUT", "TIMEOUT"}},
		"socket":    {func() error { return &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded} }, []string{"TIMEOUT", "TIMEOUT"}},
		"joined":    {func() error { return errors.Join(&net.OpError{Err: io.EOF}, os.ErrDeadlineExceeded) }, []string{"TIMEOUT", "TIMEOUT"}},
		"panic":     {func() error { panic("boom") }, []string{"PANIC", "PANIC"}},
		"exit":      {func() error { runtime.Goexit(); return nil }, []string{"PANIC", "PANIC"}},
	}

	w := newWorkerFixture(t, time.Minute, "only")
	w.work(t.Context(), func(_ context.Context, task *workflowv1.Task) (*structpb.Struct, error) {
		return nil, cases[task.GetInput().GetFields()["case"].GetStringValue()].act()
	})

	for name, c := range cases {
		require.Equal(t, c.want, w.codes(w.ended(w.start(map[string]any{"case": name})).GetId()), name)
	}
}

func nested(levels int) *structpb.Value {
	if levels == 0 {
		return structpb.NewNullValue()
	}

	return structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{nested(levels - 1)}})
}

func TestABadOutputFailsOnlyItsOwnStep(t *testing.T) {
	const room = 256<<10 - len(`{"k":""}`)

	zeros := slices.Repeat([]*structpb.Value{structpb.NewNumberValue(0)}, room/2)

	cases := []struct {
		key   string
		value *structpb.Value
		want  string
	}{
		{"k", structpb.NewStringValue(strings.Repeat("x", room)), ""},
		{"k", structpb.NewStringValue(strings.Repeat("x", room+1)), "OUTPUT_TOO_LARGE"},
		{"k", structpb.NewStringValue(strings.Repeat("x", 5<<20)), "OUTPUT_TOO_LARGE"},
		{"k", structpb.NewStringValue(strings.Repeat("\n", room)), "OUTPUT_TOO_LARGE"},
		{"k", structpb.NewListValue(&structpb.ListValue{Values: zeros}), ""},
		{"k", nested(31), ""},
		{"k", nested(32), "INVALID_OUTPUT"},
		{"k", structpb.NewStringValue("\x00"), "INVALID_OUTPUT"},
		{"k", structpb.NewStringValue("\xff"), "INVALID_OUTPUT"},
		{"\x00", structpb.NewNullValue(), "INVALID_OUTPUT"},
		{"\xff", structpb.NewNullValue(), "INVALID_OUTPUT"},
		{"k", structpb.NewNumberValue(math.NaN()), "INVALID_OUTPUT"},
		{"k", structpb.NewNumberValue(math.Inf(-1)), "INVALID_OUTPUT"},
		{"k", nil, "INVALID_OUTPUT"},
	}

	w := newWorkerFixture(t, time.Minute, "only")

	var ids []int64
	for index := range cases {
		ids = append(ids, w.start(map[string]any{"case": index}))
	}

	w.work(t.Context(), func(_ context.Context, task *workflowv1.Task) (*structpb.Struct, error) {
		c := cases[int(task.GetInput().GetFields()["case"].GetNumberValue())]

		return &structpb.Struct{Fields: map[string]*structpb.Value{c.key: c.value}}, nil
	})

	for index, id := range ids {
		w.ended(id)
		require.Equal(t, []string{cases[index].want}, w.codes(id), "case %d", index)
	}
}

func TestCancellingAnExecutionEndsItsHandlersContext(t *testing.T) {
	w := newWorkerFixture(t, 3*time.Second, "only")

	w.work(t.Context(), func(ctx context.Context, task *workflowv1.Task) (*structpb.Struct, error) {
		if _, err := w.Workflow.CancelExecution(ctx, &workflowv1.CancelExecutionRequest{Id: task.GetExecutionId()}); err != nil {
			return nil, err
		}

		<-ctx.Done()

		return nil, ctx.Err()
	})

	execution := w.ended(w.start(nil))
	require.Equal(t, workflowv1.ExecutionStatus_EXECUTION_STATUS_CANCELLED, execution.GetStatus())
	require.Equal(t, []string{"TIMEOUT"}, w.codes(execution.GetId()))
}

func TestHeartbeatsCarryAHandlerPastItsTimeout(t *testing.T) {
	w := newWorkerFixture(t, 2*time.Second, "only")

	w.work(t.Context(), func(ctx context.Context, _ *workflowv1.Task) (*structpb.Struct, error) {
		time.Sleep(3 * time.Second)

		return nil, ctx.Err()
	})

	require.Equal(t, []string{""}, w.codes(w.ended(w.start(nil)).GetId()))
}

func TestAStoppingWorkerReportsItsTaskAndLeavesTheNext(t *testing.T) {
	w := newWorkerFixture(t, time.Minute, "first", "second")
	id := w.start(nil)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	w.work(ctx, func(ctx context.Context, _ *workflowv1.Task) (*structpb.Struct, error) {
		stop()

		// By now the poll that was under way has been given up.
		time.Sleep(time.Second)

		return nil, ctx.Err()
	})()

	found, err := w.Workflow.GetExecution(t.Context(), &workflowv1.GetExecutionRequest{Id: id})
	require.NoError(t, err)
	require.Equal(t, "second", found.GetExecution().GetStep())
	require.Equal(t, workflowv1.Awaited_AWAITED_WORKER, found.GetExecution().GetAwaiting())
}

func TestWorkerReturnsTheServersRefusal(t *testing.T) {
	server := dakiktest.Start(t)

	for reason, key := range map[apiv1.ErrorReason]string{
		apiv1.ErrorReason_ERROR_REASON_KEY_INVALID:   "wrong",
		apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING:  server.NewKey("viewer", apiv1.Role_ROLE_VIEWER).GetSecret(),
		apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD: server.AdminKey,
	} {
		config := client.WorkerConfig{Handlers: map[string]client.TaskHandler{"": taking(0)}}
		require.Equal(t, reason, client.Reason(dial(t, server.URL, key).RunWorker(t.Context(), config)))
	}
}

func TestRevokingTheKeyStopsTheWorker(t *testing.T) {
	w := newWorkerFixture(t, time.Minute, "only")
	key := w.NewKey("worker", apiv1.Role_ROLE_WORKER)
	w.start(nil)

	revoke := func(ctx context.Context, _ *workflowv1.Task) (*structpb.Struct, error) {
		_, err := w.Admin.RevokeApiKey(ctx, &adminv1.RevokeApiKeyRequest{Id: key.GetApiKey().GetId()})

		return nil, err
	}

	err := dial(t, w.URL, key.GetSecret()).RunWorker(t.Context(), client.WorkerConfig{Handlers: map[string]client.TaskHandler{"work": revoke}})
	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_KEY_INVALID, client.Reason(err))
}
