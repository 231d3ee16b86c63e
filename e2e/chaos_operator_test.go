//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"buf.build/go/protoyaml"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// operatorPace is the time between two of the operator's deeds.
	operatorPace = 250 * ms
	// passingJobLength is how long a job fires that is created among the faults.
	passingJobLength = 5 * time.Second
	// remoteTimeout is longer than a stop waits for an unanswered start.
	remoteTimeout = 7 * time.Second
	// longestLateness is that of every job.
	longestLateness = 10 * time.Second
)

// setUp makes all that does not depend on when the faults end.
func (w *world) setUp() {
	ctx, cancel := context.WithTimeout(w.t.Context(), waitTimeout)
	defer cancel()

	workflows := map[string]*workflowv1.Workflow{}

	for _, file := range []string{"chaos-workflow.yaml", "chaos-invoice.yaml", "chaos-batch.yaml", "chaos-pump.yaml"} {
		workflow := w.applyWorkflow(ctx, file)
		workflows[workflow.GetName()] = workflow
	}

	w.record(func(h *history.History) { h.Workflows = workflows })

	for _, device := range unlimitedDevices {
		call(ctx, w.caller, w.Device.CreateDevice, &automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: device, Labels: wellOf(device)}})
	}

	if w.bursts {
		w.registerFleet(ctx)
	}

	w.setUpLimits(ctx)
}

// createStandingJobs gives each unlimited device a job of every second, one that contends with it and one that opens a valve,
// and the limited pumps theirs, until the faults end. It makes them all at once, since the trial's time is running.
func (w *world) createStandingJobs(ctx context.Context) {
	var calls sync.WaitGroup

	for i, device := range unlimitedDevices {
		backlog := []automationv1.Backlog{automationv1.Backlog_BACKLOG_KEEP_LATEST, automationv1.Backlog_BACKLOG_KEEP_ALL}[i%2]

		start := &automationv1.Job{
			Name: "start " + device, DeviceId: device, ScheduleExpr: "1s", Backlog: backlog, Labels: cropOf(device),
			CommandType: "PUMP_START", CommandPayload: w.object(map[string]any{"duration_sec": wateringSeconds}),
		}

		if slices.Contains(remoteDevices, device) {
			start.AckTimeout = durationpb.New(remoteTimeout)
		}

		for _, job := range []*automationv1.Job{start, {
			Name: "open " + device, DeviceId: device, ScheduleExpr: "4s",
			CommandType: "VALVE_OPEN", CommandPayload: w.object(map[string]any{"valve": history.JobValve, "duration_sec": wateringSeconds}),
		}, {
			Name: "stop " + device, DeviceId: device, ScheduleExpr: "3s", CommandType: "PUMP_STOP",
		}} {
			calls.Go(func() { w.createJob(ctx, job, w.end) })
		}
	}

	for _, job := range w.pumpJobs() {
		calls.Go(func() { w.createJob(ctx, job, w.end) })
	}

	calls.Wait()

	// The seed picks among them by place.
	w.record(func(h *history.History) {
		slices.SortFunc(h.Acknowledged.Jobs, func(a, b *automationv1.Job) int { return cmp.Compare(a.GetName(), b.GetName()) })
	})
}

func (w *world) applyWorkflow(ctx context.Context, file string) *workflowv1.Workflow {
	text, err := os.ReadFile("testdata/" + file)
	require.NoError(w.t, err)

	workflow := &workflowv1.Workflow{}
	require.NoError(w.t, protoyaml.Unmarshal(text, workflow))

	require.NotNil(w.t, call(ctx, w.caller, w.Workflow.ApplyWorkflow, &workflowv1.ApplyWorkflowRequest{Workflow: workflow}))

	return workflow
}

// operate makes writes until the faults end, and returns once each has its answer.
func (w *world) operate(ctx context.Context) {
	var deeds sync.WaitGroup
	defer deeds.Wait()

	var standing []*automationv1.Job

	w.record(func(h *history.History) {
		standing = list.Filter(h.Acknowledged.Jobs, func(job *automationv1.Job) bool { return slices.Contains(unlimitedDevices, job.GetDeviceId()) })
	})

	random := rand.New(rand.NewPCG(w.seed, uint64(len(lanes))))

	for n := 0; time.Now().Before(w.end) && sleep.For(ctx, operatorPace); n++ {
		request, job := fmt.Sprint("request-", n), standing[random.IntN(len(standing))]

		switch deed := random.IntN(10); {
		case deed < 1:
			passing := &automationv1.Job{Name: request, DeviceId: job.GetDeviceId(), ScheduleExpr: "2s", CommandType: "RESTART"}

			deeds.Go(func() { w.createJob(ctx, passing, time.Now().Add(passingJobLength)) })
		case deed < 5:
			deeds.Go(func() { w.trigger(ctx, request, job) })
		default:
			tasks := []string{"reserve", "measure", "bill", "", "", ""}
			input := w.object(map[string]any{
				"request": request, "device": job.GetDeviceId(), "valve": history.JobValve + 1 + n,
				"fails": tasks[random.IntN(len(tasks))], "flaky": tasks[random.IntN(len(tasks))],
			})
			wait, cancels := time.Duration(random.IntN(1000))*ms, deed == 9

			deeds.Go(func() { w.execute(ctx, history.Watering, request, input, wait, cancels) })
		}
	}
}

func (w *world) createJob(ctx context.Context, job *automationv1.Job, until time.Time) {
	job.ScheduleType, job.ValidTo = automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL, timestamppb.New(until)
	job.AckTimeout, job.MaxLateness = cmp.Or(job.GetAckTimeout(), durationpb.New(answerTimeout)), durationpb.New(longestLateness)
	job.Retry = twoRetries()

	created, last := timedCall(ctx, w.caller, w.Automation.CreateJob, &automationv1.CreateJobRequest{Job: job, RequestId: job.GetName()})
	if created != nil {
		acknowledge(w, &w.recorded.Acknowledged.Jobs, created.GetJob(), last)
	}
}

func twoRetries() *automationv1.RetryPolicy {
	return &automationv1.RetryPolicy{Delays: []*durationpb.Duration{durationpb.New(0), durationpb.New(500 * ms)}}
}

func (w *world) trigger(ctx context.Context, request string, job *automationv1.Job) (answered time.Time) {
	opened, last := timedCall(ctx, w.caller, w.Automation.TriggerJob, &automationv1.TriggerJobRequest{Id: job.GetId(), RequestId: request})

	return w.acknowledgeRun(opened.GetRun(), last)
}

func (w *world) sendCommand(ctx context.Context, request *automationv1.SendCommandRequest) (answered time.Time) {
	request.AckTimeout, request.Retry = durationpb.New(answerTimeout), twoRetries()

	sent, last := timedCall(ctx, w.caller, w.Automation.SendCommand, request)

	return w.acknowledgeRun(sent.GetRun(), last)
}

// acknowledgeRun returns zero if the call has opened none.
func (w *world) acknowledgeRun(run *automationv1.Run, last history.Call) (answered time.Time) {
	if run == nil {
		return time.Time{}
	}

	acknowledge(w, &w.recorded.Acknowledged.Triggers, run, last)

	return last.Answered
}

// acknowledge adds what a call has made to one of the history's lists.
func acknowledge[Made proto.Message](w *world, to *[]Made, made Made, last history.Call) {
	w.record(func(h *history.History) { *to, h.Acknowledged.Calls[made] = append(*to, made), last })
}

// start returns the id of the execution, or zero.
func (w *world) start(ctx context.Context, workflow, request string, input *structpb.Struct) int64 {
	started, last := timedCall(ctx, w.caller, w.Workflow.StartExecution,
		&workflowv1.StartExecutionRequest{Workflow: workflow, Input: input, RequestId: request})
	if started != nil {
		acknowledge(w, &w.recorded.Acknowledged.Starts, started.GetExecution(), last)
	}

	return started.GetExecution().GetId()
}

// execute starts an execution, and after a while cancels it or gives it its signal. If either is lost, it never ends.
func (w *world) execute(ctx context.Context, workflow, request string, input *structpb.Struct, wait time.Duration, cancels bool) {
	id := w.start(ctx, workflow, request, input)
	if id == 0 {
		return
	}

	sleep.For(ctx, wait)

	if !cancels {
		call(ctx, w.caller, w.Workflow.SignalExecution, &workflowv1.SignalExecutionRequest{Id: id, Signal: "go-ahead", RequestId: request})
	} else if cancelled, last := timedCall(ctx, w.caller, w.Workflow.CancelExecution, &workflowv1.CancelExecutionRequest{Id: id}); cancelled != nil {
		acknowledge(w, &w.recorded.Acknowledged.Cancels, cancelled.GetExecution(), last)
	}
}

// redriveStuck resumes the undos whose retries the faults have used up.
func (w *world) redriveStuck(ctx context.Context) {
	stuck := &workflowv1.ListExecutionsRequest{Status: workflowv1.ExecutionStatus_EXECUTION_STATUS_COMPENSATION_FAILED}

	for _, execution := range call(ctx, w.caller, w.Workflow.ListExecutions, stuck).GetExecutions() {
		call(ctx, w.caller, w.Workflow.RedriveExecution, &workflowv1.RedriveExecutionRequest{
			Id: execution.GetId(), RequestId: fmt.Sprint("redrive-", execution.GetRedrives()),
		})
	}
}

func (w *world) object(fields map[string]any) *structpb.Struct {
	object, err := structpb.NewStruct(fields)
	require.NoError(w.t, err)

	return object
}
