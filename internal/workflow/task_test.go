package workflow_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const (
	applied      = workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_APPLIED
	tooLate      = workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_TOO_LATE
	unknownToken = workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_UNKNOWN_TOKEN
)

func TestEveryTransitionIsRecorded(t *testing.T) {
	p := newPlant(t, threeSteps)
	id, began := p.start(`{"meter": 7}`), p.Clock.Now()

	p.do("a", "b")
	p.advance(3 * time.Second)

	first := p.take("c")
	require.Equal(t, map[string]any{"meter": 7.0}, first.GetInput().AsMap())
	require.Equal(t, map[string]any{"a": map[string]any{"from": "a"}, "b": map[string]any{"from": "b"}}, first.GetOutputs().AsMap())
	require.Equal(t, began, first.GetScheduledAt().AsTime())

	p.advance(4 * time.Second)
	p.fail(first, "BUSY")
	p.advance(2*time.Second - time.Microsecond)
	require.Empty(t, p.poll())
	require.Equal(t, workflowv1.Awaited_AWAITED_RETRY, p.execution(id).GetAwaiting())

	p.advance(time.Microsecond)

	second := p.take("c")
	require.Equal(t, first.GetIdempotencyKey(), second.GetIdempotencyKey())
	require.EqualValues(t, 2, second.GetAttempt())
	require.Equal(t, applied, p.succeed(second, `{"total": 12.5}`))

	p.requireStatus(id, "SUCCEEDED")
	require.Equal(t, "a, b, c BUSY, c", p.history(id))

	failed, last := p.transitions(id)[2], p.transitions(id)[3]
	require.Equal(t, []time.Duration{3 * time.Second, 2 * time.Second}, []time.Duration{failed.GetWaited().AsDuration(), last.GetWaited().AsDuration()})
	require.Equal(t, []time.Time{began.Add(3 * time.Second), began.Add(7 * time.Second)}, []time.Time{failed.GetStartedAt().AsTime(), failed.GetEndedAt().AsTime()})
	require.Equal(t, []any{7.0, 12.5}, []any{last.GetInput().AsMap()["meter"], last.GetOutput().AsMap()["total"]})
}

func TestTheDefaultPolicyAndWhatCutsItShort(t *testing.T) {
	p := newPlant(t, `steps: [{name: a, task: {handler: do}, retry: {non_retryable_codes: [NO_SENSOR]}}]`)
	id := p.start(`{}`)

	for _, delay := range []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute} {
		p.fail(p.take("a"), "BUSY")
		require.Equal(t, p.Clock.Now().Add(delay), p.execution(id).GetAwaitingUntil().AsTime())
		p.advance(delay)
	}

	p.fail(p.take("a"), "BUSY")
	p.requireStatus(id, "FAILED")

	for _, code := range []string{"NO_SENSOR", "FATAL"} {
		id := p.start(`{}`)
		p.fail(p.take("a"), code)
		p.requireStatus(id, "FAILED")
		require.Equal(t, code, p.execution(id).GetError().GetCode())
	}
}

func TestTheTimeoutStartsOnReceiptAndHeartbeatsExtendIt(t *testing.T) {
	p := newPlant(t, threeSteps)
	id := p.start(`{}`)
	p.advance(day)

	task := p.take("a")
	beat := func() error {
		_, err := p.Worker.HeartbeatTask(t.Context(), &workflowv1.HeartbeatTaskRequest{Token: task.GetToken()})

		return err
	}

	for range 3 {
		p.advance(59 * time.Second)
		require.NoError(t, beat())
	}

	require.Empty(t, p.history(id))

	p.advance(time.Minute)
	require.Equal(t, "a TIMEOUT", p.history(id))
	requireRefusal(t, beat(), connect.CodeFailedPrecondition, "ALREADY_ENDED", "token")
}

func TestAResultAfterATimeoutIsRecordedAndChangesNothing(t *testing.T) {
	p := newPlant(t, threeSteps)
	id := p.start(`{}`)

	// The leader has not come by.
	first := p.take("a")
	p.Clock.Advance(time.Minute)
	require.Equal(t, tooLate, p.succeed(first, `{"late": 1}`))

	p.advance(10 * time.Second)

	second := p.take("a")
	require.Equal(t, tooLate, p.succeed(first, `{"late": 2}`))
	require.Equal(t, applied, p.succeed(second, `{}`))
	require.Equal(t, tooLate, p.fail(second, "FATAL"))

	require.Equal(t, "a TIMEOUT, a", p.history(id))
	require.Equal(t, map[string]any{"late": 1.0}, p.transitions(id)[0].GetLateResult().GetOutput().AsMap())
	require.Nil(t, p.transitions(id)[1].GetLateResult())
	require.Empty(t, p.execution(id).GetOutputs().AsMap()["a"])
}

func TestOneOddResultHoldsUpNoOther(t *testing.T) {
	p := newPlant(t, `steps: [{name: a, task: {handler: do}}]`)

	for range 4 {
		p.start(`{}`)
	}

	tasks := p.poll()

	reported, err := p.Worker.ReportTasks(t.Context(), &workflowv1.ReportTasksRequest{Results: []*workflowv1.TaskResult{
		{Token: "nonsense"},
		{Token: "1.2"},
		{Token: tasks[0].GetToken(), Output: object(t, fmt.Sprintf(`{"body": %q}`, strings.Repeat("x", 256<<10)))},
		{Token: tasks[1].GetToken(), Output: &structpb.Struct{Fields: map[string]*structpb.Value{"n": structpb.NewNumberValue(math.NaN())}}},
		{Token: tasks[2].GetToken(), Error: &workflowv1.TaskError{Message: "a\x00" + strings.Repeat("ş", 3000), Permanent: true}},
		{Token: tasks[3].GetToken()},
		{Token: tasks[3].GetToken()},
	}})
	require.NoError(t, err)
	require.Equal(t, []workflowv1.TaskResultEffect{unknownToken, unknownToken, applied, applied, applied, applied, tooLate}, reported.GetEffects())

	require.Equal(t, []string{"a OUTPUT_TOO_LARGE", "a INVALID_OUTPUT", "a WORKER_ERROR", "a"},
		[]string{p.history(1), p.history(2), p.history(3), p.history(4)})
	require.Contains(t, p.execution(1).GetError().GetMessage(), "store the body and pass its key")
	p.requireStatus(1, "FAILED")
}

func TestAnExecutionHoldsTwoMiB(t *testing.T) {
	definition, large := "steps:", fmt.Sprintf(`{"body": %q}`, strings.Repeat("<", 250<<10))
	for i := range 8 {
		definition += fmt.Sprintf("\n  - {name: s%d, task: {handler: do}}", i)
	}

	p := newPlant(t, definition)

	_, err := p.Workflow.StartExecution(t.Context(),
		&workflowv1.StartExecutionRequest{Workflow: "flow", Input: object(t, fmt.Sprintf(`{"body": %q}`, strings.Repeat("x", 256<<10)))})
	requireRefusal(t, err, connect.CodeInvalidArgument, "DATA_TOO_LARGE", "input: is larger than 256 KiB; store the body")

	id := p.start(large)
	for i := range 8 {
		p.succeed(p.take(fmt.Sprint("s", i)), large)
	}

	p.requireStatus(id, "FAILED")
	require.Equal(t, "EXECUTION_TOO_LARGE", p.execution(id).GetError().GetCode())
	require.Equal(t, "s7", p.execution(id).GetStep())
}

func TestLargeTasksComeAFewAtATimeAndTheirResultsAllCount(t *testing.T) {
	p := newPlant(t, `steps: [{name: a, task: {handler: do}}]`)

	for range 80 {
		p.start(fmt.Sprintf(`{"body": %q}`, strings.Repeat("x", 250<<10)))
	}

	report := &workflowv1.ReportTasksRequest{}

	for tasks := p.poll(); len(tasks) > 0; tasks = p.poll() {
		require.Len(t, tasks, 5)

		for _, task := range tasks {
			report.Results = append(report.Results, &workflowv1.TaskResult{Token: task.GetToken()})
		}
	}

	_, err := p.Worker.ReportTasks(t.Context(), report)
	require.NoError(t, err)
	require.EqualValues(t, 80, p.stats(nil).GetSucceeded())
}

func TestAResultCanFetchTheNextTask(t *testing.T) {
	p := newPlant(t, threeSteps)
	p.start(`{}`)

	report := func(task *workflowv1.Task, failure *workflowv1.TaskError) []*workflowv1.Task {
		reported, err := p.Worker.ReportTasks(t.Context(), &workflowv1.ReportTasksRequest{
			Results: []*workflowv1.TaskResult{{Token: task.GetToken(), Error: failure}}, NextHandlers: []string{"do"},
		})
		require.NoError(t, err)

		return reported.GetTasks()
	}

	first := p.take("a")
	next := report(first, nil)
	require.Equal(t, "b", next[0].GetStep())
	require.Empty(t, p.poll())

	require.Empty(t, report(first, nil), "a repeat")
	require.Empty(t, report(next[0], &workflowv1.TaskError{Permanent: true}), "another handler's")
	p.take("undo a")
}

func TestEachTaskGoesToOneWorkerOnAnyReplica(t *testing.T) {
	p := newPlant(t, `steps: [{name: a, task: {handler: do}}]`)

	started, err := p.Workflow.BatchStartExecutions(t.Context(),
		&workflowv1.BatchStartExecutionsRequest{Workflow: "flow", Inputs: make([]*structpb.Struct, 300)})
	require.NoError(t, err)

	taken := make(chan int64, 1000)

	var workers errgroup.Group

	for range 3 {
		replica := p.StartReplica()

		workers.Go(func() error {
			for {
				polled, err := replica.Worker.PollTasks(t.Context(),
					&workflowv1.PollTasksRequest{Handlers: []string{"do", "do"}, MaxTasks: 7, Wait: durationpb.New(0)})
				if len(polled.GetTasks()) == 0 {
					return err
				}

				for _, task := range polled.GetTasks() {
					taken <- task.GetExecutionId()
				}
			}
		})
	}

	require.NoError(t, workers.Wait())
	close(taken)

	var ids []int64
	for id := range taken {
		ids = append(ids, id)
	}

	require.ElementsMatch(t, started.GetExecutionIds(), ids)
}

func TestALongPollEndsWithATaskARevocationOrAStop(t *testing.T) {
	p := newPlant(t, threeSteps)
	key, other := p.NewKey("worker", apiv1.Role_ROLE_WORKER), p.StartReplica()

	for wanted, end := range []func(){
		func() {
			_, err := p.Admin.RevokeApiKey(t.Context(), &adminv1.RevokeApiKeyRequest{Id: key.GetApiKey().GetId()})
			require.NoError(t, err)
		},
		func() { p.start(`{}`) },
		other.StopServing,
	} {
		caller := map[bool]string{true: key.GetSecret(), false: p.AdminKey}[wanted == 0]
		polled := make(chan int, 1)

		go func() {
			response, _ := other.Dial(caller).Worker.PollTasks(t.Context(),
				&workflowv1.PollTasksRequest{Handlers: []string{"do"}, Wait: durationpb.New(5 * time.Minute)})
			polled <- len(response.GetTasks())
		}()

		time.Sleep(200 * time.Millisecond)
		require.Empty(t, polled)
		end()

		select {
		case count := <-polled:
			require.Equal(t, wanted%2, count)
		case <-time.After(time.Minute):
			t.Fatal("the poll went on")
		}
	}
}

func TestAnUnreadableExecutionIsSetAsideAndComesBack(t *testing.T) {
	p := newPlant(t, threeSteps)
	broken, sound := p.start(`{}`), p.start(`{}`)

	require.NoError(t, p.exec(`UPDATE workflow_executions SET outputs = '[]' WHERE id = 1`))
	require.Equal(t, sound, p.take("a").GetExecutionId())
	require.Equal(t, "UNREADABLE", p.list(&workflowv1.ListExecutionsRequest{})[1].GetError().GetCode()+p.execution(broken).GetError().GetCode())

	require.NoError(t, p.exec(`UPDATE workflow_executions SET outputs = NULL WHERE id = 1`))
	p.advance(time.Minute)
	require.Equal(t, broken, p.take("a").GetExecutionId())
}

func TestAnOutputThatCannotBeStoredFailsOnlyItsStep(t *testing.T) {
	p := newPlant(t, `steps: [{name: a, task: {handler: do}}]`)
	nested := func(levels int) string { return strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels) }

	for output, history := range map[string]string{
		`{"a": ["\u0000"]}`: "a INVALID_OUTPUT", `{"\u0000": 1}`: "a INVALID_OUTPUT", nested(33): "a INVALID_OUTPUT", nested(32): "a",
	} {
		id := p.start(`{}`)
		require.Equal(t, applied, p.succeed(p.take("a"), output))
		require.Equal(t, history, p.history(id))
	}
}

func TestAnOutageIsNotWork(t *testing.T) {
	p := newPlant(t, threeSteps)
	p.start(`{}`)
	p.take("a")
	p.advance(time.Hour)

	require.Equal(t, time.Minute, p.stats(nil).GetWorkTime().AsDuration())
}
