package irrigation_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/examples"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

var verbs = map[string]string{"VALVE_OPEN": "open", "PUMP_START": "start", "PUMP_STOP": "stop", "VALVE_CLOSE": "close"}

// A script is the commands that a device is to get, each with what happens while the device has it: it is refused, the
// device acts but its answer is lost, or an operator cancels then or during the sleep that follows.
var scripts = []struct{ script, status string }{
	{"open start stop close", "SUCCEEDED"},

	{"open/refused", "FAILED"},
	{"open start/refused close", "FAILED"},
	{"open start stop/refused stop close", "FAILED"},
	{"open start stop close/refused stop close", "FAILED"},

	{"open/lost close", "FAILED"},
	{"open start/lost stop close", "FAILED"},

	// A safe command whose answer is lost is sent again, and its step fails only when its retries are used up.
	{"open start stop/lost stop close", "SUCCEEDED"},
	{"open start stop close/lost close", "SUCCEEDED"},
	{"open start stop/lost stop/lost stop close", "FAILED"},
	{"open start stop close/lost close/lost stop close", "FAILED"},

	{"open/cancel close", "CANCELLED"},
	{"open start/cancel stop close", "CANCELLED"},
	{"open start/cancel/refused close", "CANCELLED"},
	{"open start/cancel/lost stop close", "CANCELLED"},
	{"open start/sleep stop close", "CANCELLED"},
	{"open start stop/cancel stop close", "CANCELLED"},
	{"open start stop close/cancel stop close", "CANCELLED"},

	// The valve stays open until an operator's redrive has stopped the pump.
	{"open start stop/refused stop/refused stop close", "COMPENSATION_FAILED FAILED"},
	{"open start/refused close/refused close", "COMPENSATION_FAILED FAILED"},
}

func TestThePumpEndsStoppedAndThenTheValveClosed(t *testing.T) {
	t.Parallel()

	server := dakiktest.StartLive(t)

	workflow, err := examples.Workflow("irrigation")
	require.NoError(t, err)

	applied, err := server.Workflow.ApplyWorkflow(t.Context(), &workflowv1.ApplyWorkflowRequest{Workflow: workflow})
	require.NoError(t, err)
	require.Empty(t, applied.GetPlan().GetWarnings())

	// All at once, where parallel subtests would take turns to sleep.
	var running sync.WaitGroup

	for i, test := range scripts {
		running.Go(func() {
			t.Run(test.script, func(t *testing.T) {
				device := &well{t: t, server: server, script: strings.Fields(test.script)}
				device.water(fmt.Sprint("well-", i), strings.Fields(test.status))
			})
		})
	}

	running.Wait()
}

// well is a simulated pump and valve, and their execution.
type well struct {
	t         *testing.T
	server    *dakiktest.Server
	execution int64

	mutex         sync.Mutex
	script        []string
	open, pumping bool
}

func (w *well) water(device string, statuses []string) {
	t := w.t

	input, err := structpb.NewStruct(map[string]any{"device": device, "valve": 3})
	require.NoError(t, err)

	started, err := w.server.Workflow.StartExecution(t.Context(), &workflowv1.StartExecutionRequest{Workflow: "irrigation", Input: input})
	require.NoError(t, err)

	w.execution = started.GetExecution().GetId()
	interrupted := slices.Contains(w.script, "start/sleep")

	var gateway sync.WaitGroup

	t.Cleanup(gateway.Wait)
	gateway.Go(func() {
		assert.NoError(t, w.server.RunGateway(t.Context(),
			client.GatewayConfig{DeviceIDs: []string{device}, Handler: w.handle, Logger: slog.New(slog.DiscardHandler)}))
	})

	if interrupted {
		w.await(workflowv1.Awaited_AWAITED_SLEEP)
		w.cancel()
	}

	for i, status := range statuses {
		if i > 0 {
			_, err := w.server.Workflow.RedriveExecution(t.Context(), &workflowv1.RedriveExecutionRequest{Id: w.execution})
			require.NoError(t, err)
		}

		execution := w.await(workflowv1.Awaited_AWAITED_UNSPECIFIED, workflowv1.Awaited_AWAITED_OPERATOR)
		require.Equal(t, "EXECUTION_STATUS_"+status, execution.GetStatus().String(), execution)
	}

	w.mutex.Lock()
	defer w.mutex.Unlock()

	require.Empty(t, w.script, "these commands never came")
	require.False(t, w.pumping, "the pump is running")
	require.False(t, w.open, "the valve is open")
}

func (w *well) handle(_ context.Context, command *automationv1.Command) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	verb := verbs[command.GetCommandType()]
	if !assert.NotEmpty(w.t, w.script, "one command too many: %s", verb) {
		return nil
	}

	events := strings.Split(w.script[0], "/")
	w.script = w.script[1:]

	assert.Equal(w.t, events[0], verb)

	if slices.Contains(events, "cancel") {
		w.cancel()
	}

	if slices.Contains(events, "refused") {
		return &client.Failure{Code: "JAMMED", Permanent: true}
	}

	if verb == "open" || verb == "close" {
		assert.EqualValues(w.t, 3, command.GetCommandPayload().AsMap()["valve"])
		w.open = verb == "open"
	} else {
		w.pumping = verb == "start"
	}

	assert.False(w.t, w.pumping && !w.open, "the pump runs against a closed valve")

	if slices.Contains(events, "lost") {
		return errors.New("the line went dead")
	}

	return nil
}

func (w *well) cancel() {
	_, err := w.server.Workflow.CancelExecution(w.t.Context(), &workflowv1.CancelExecutionRequest{Id: w.execution})
	assert.NoError(w.t, err)
}

func (w *well) await(wanted ...workflowv1.Awaited) (execution *workflowv1.Execution) {
	require.EventuallyWithT(w.t, func(t *assert.CollectT) {
		response, err := w.server.Workflow.GetExecution(w.t.Context(), &workflowv1.GetExecutionRequest{Id: w.execution})
		require.NoError(t, err)

		execution = response.GetExecution()
		require.Contains(t, wanted, execution.GetAwaiting(), execution)
	}, time.Minute, 100*time.Millisecond)

	return execution
}
