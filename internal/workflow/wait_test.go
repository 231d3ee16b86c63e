package workflow_test

import (
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const twoWaits = `
steps:
  - {name: a, task: {handler: do}, compensate: {task: {handler: undo}}}
  - {name: first, wait: {signal: go}}
  - {name: second, wait: {signal: go}, timeout: 2h}
`

func TestASignalBeforeItsWaitIsKeptAndUsedOnce(t *testing.T) {
	p := newPlant(t, twoWaits)
	id := p.start(`{}`)

	for range 2 {
		require.NoError(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: id, Signal: "go", Payload: object(t, `{"by": 1}`), RequestId: "once"}))
	}

	require.Equal(t, []string{"go"}, p.execution(id).GetPendingSignals())

	p.do("a")

	other := p.start(`{}`)
	p.do("a")

	require.Equal(t, "a, first", p.history(id))
	require.Equal(t, map[string]any{"by": 1.0}, p.execution(id).GetOutputs().AsMap()["first"])
	require.Equal(t, workflowv1.Awaited_AWAITED_SIGNAL, p.execution(id).GetAwaiting())

	require.NoError(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: id, Signal: "go"}))
	p.requireStatus(id, "SUCCEEDED")

	p.advance(400 * day)
	require.Equal(t, "a", p.history(other), "a wait has no limit of its own")

	requireRefusal(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: id, Signal: "go"}), connect.CodeFailedPrecondition, "EXECUTION_STATE", "SUCCEEDED")
	requireRefusal(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: other, Signal: "og"}), connect.CodeInvalidArgument, "INVALID_FIELD", "signal")
	requireRefusal(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: 99, Signal: "go"}), connect.CodeNotFound, "NOT_FOUND", "99")
}

func TestARejectionOrATimeoutFailsAWait(t *testing.T) {
	p := newPlant(t, twoWaits)

	rejected := p.start(`{}`)
	p.do("a")
	require.NoError(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: rejected, Signal: "go", Reject: true, Payload: object(t, `{"why": "rain"}`)}))
	p.do("undo a")
	require.Equal(t, "a, first REJECTED, undo a", p.history(rejected))
	require.Equal(t, "rain", p.transitions(rejected)[1].GetOutput().AsMap()["why"])

	late := p.start(`{}`)
	p.do("a")
	require.NoError(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: late, Signal: "go"}))
	p.Clock.Advance(2 * time.Hour)
	require.Error(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: late, Signal: "go"}))

	p.advance(0)
	p.do("undo a")
	require.Equal(t, "a, first, second TIMEOUT, undo a", p.history(late))
}

func TestAnExecutionKeepsAHundredSignals(t *testing.T) {
	p := newPlant(t, twoWaits)
	request := &workflowv1.SignalExecutionRequest{Id: p.start(`{}`), Signal: "go"}

	for range 100 {
		require.NoError(t, p.trySignal(request))
	}

	requireRefusal(t, p.trySignal(request), connect.CodeFailedPrecondition, "EXECUTION_LIMIT", "100 signals")
}

func TestASleepIsWaitAndNotWork(t *testing.T) {
	p := newPlant(t, `steps: [{name: soak, sleep: 20m}, {name: a, task: {handler: do}}]`)
	id := p.start(`{}`)

	p.advance(20*time.Minute - time.Second)
	require.Empty(t, p.poll())

	p.advance(time.Second)
	p.do("a")

	p.requireStatus(id, "SUCCEEDED")
	require.Equal(t, 20*time.Minute, p.stats(nil).GetWaitTime().AsDuration())
	require.Zero(t, p.stats(nil).GetWorkTime().AsDuration())
}

func TestAConditionSkipsItsStepOrFailsIt(t *testing.T) {
	p := newPlant(t, `
steps:
  - {name: a, task: {handler: do}}
  - {name: b, task: {handler: do}, when: 'outputs["a"].moisture > input.limit && scheduled_at.getHours() == 5'}
  - {name: c, task: {handler: do}, when: 'input.?more.orValue(false)'}
`)

	for _, test := range []struct{ input, output, history, message string }{
		{`{"limit": 40}`, `{"moisture": 39.5}`, "a", ""},
		{`{"limit": 40}`, `{}`, "a, b EXPRESSION_FAILED", "no such key: moisture"},
		{`{"limit": "40"}`, `{"moisture": 41}`, "a, b EXPRESSION_FAILED", "no such overload"},
		{`{"limit": 40, "more": "yes"}`, `{"moisture": 1}`, "a, c EXPRESSION_FAILED", "must be true or false"},
	} {
		id := p.start(test.input)
		p.succeed(p.take("a"), test.output)

		require.Equal(t, test.history, p.history(id))
		require.NotNil(t, p.execution(id).GetEndedAt())
		require.Contains(t, p.execution(id).GetError().GetMessage(), test.message)
	}

	require.Equal(t, workflowv1.StepStatus_STEP_STATUS_SKIPPED, p.execution(1).GetSteps()[1].GetStatus())

	p.start(`{"limit": 40}`)
	p.succeed(p.take("a"), `{"moisture": 41}`)
	p.take("b")
}

func TestAnExpressionThatWouldRunForEverFails(t *testing.T) {
	p := newPlant(t, `steps: [{name: a, sleep: 1s, when: 'input.n.all(a, input.n.all(b, input.n.all(c, input.n.all(d, a + b + c + d >= 0.0))))'}]`)
	id := p.start(`{"n": [1` + strings.Repeat(",1", 999) + `]}`)

	require.Equal(t, "a EXPRESSION_FAILED", p.history(id))
	require.Contains(t, p.execution(id).GetError().GetMessage(), "cost limit")
}

func TestAPauseHoldsForwardStepsButNotUndo(t *testing.T) {
	p := newPlant(t, threeSteps)

	finishing := p.start(`{}`)
	inHand := p.take("a")

	failing := p.start(`{}`)
	p.do("a")
	doomed := p.take("b")

	queued := p.start(`{}`)

	p.pause()

	late := p.start(`{}`)
	p.succeed(inHand, `{}`)
	p.fail(doomed, "FATAL")
	p.advance(day)
	p.do("undo a")

	p.requireStatus(failing, "FAILED")
	require.Empty(t, p.poll())

	for _, id := range []int64{finishing, queued, late} {
		require.Equal(t, workflowv1.Awaited_AWAITED_RESUME, p.execution(id).GetAwaiting())
	}

	p.resume()

	tasks := p.poll()
	require.Len(t, tasks, 3)
	require.Equal(t, "b a a", tasks[0].GetStep()+" "+tasks[1].GetStep()+" "+tasks[2].GetStep())
}

func TestRepeatWhileStartsALinkedExecutionWithTheLastOutput(t *testing.T) {
	p := newPlant(t, `
repeat_while: outputs.page.more
steps: [{name: page, task: {handler: do}}, {name: rest, sleep: 1s}]`)
	p.start(`{}`)

	for _, output := range []string{`{"more": true, "after": 10}`, `{"more": true, "after": 20}`, `{"more": false}`} {
		p.succeed(p.take("page"), output)
		p.advance(time.Second)
	}

	chain := p.list(&workflowv1.ListExecutionsRequest{Status: workflowv1.ExecutionStatus_EXECUTION_STATUS_SUCCEEDED})
	require.Len(t, chain, 3)
	require.Equal(t, []int64{1, 3}, []int64{chain[1].GetPreviousId(), chain[1].GetNextId()})
	require.Equal(t, map[string]any{"more": true, "after": 20.0}, p.execution(3).GetInput().AsMap())
	require.Empty(t, p.poll())

	broken := p.start(`{}`)
	p.succeed(p.take("page"), `{}`)
	p.advance(time.Second)
	p.requireStatus(broken, "FAILED")
	require.Contains(t, p.execution(broken).GetError().GetMessage(), "repeat_while")

	require.NoError(t, p.tryRedrive(broken, false))
	p.requireStatus(broken, "FAILED")
}

func TestASignalLeftOverDoesNotApproveARedrive(t *testing.T) {
	p := newPlant(t, `
steps:
  - {name: a, task: {handler: do}, compensate: {task: {handler: undo}}}
  - {name: ask, wait: {signal: go}}
  - {name: b, task: {handler: do}}
`)
	id := p.start(`{}`)
	p.do("a")

	for range 2 {
		require.NoError(t, p.trySignal(&workflowv1.SignalExecutionRequest{Id: id, Signal: "go"}))
	}

	p.fail(p.take("b"), "FATAL")
	p.do("undo a")
	require.NoError(t, p.tryRedrive(id, false))
	p.do("a")
	require.Equal(t, workflowv1.Awaited_AWAITED_SIGNAL, p.execution(id).GetAwaiting())
}

func TestALoopThatDoesNothingDoesNotSpin(t *testing.T) {
	p := newPlant(t, "repeat_while: 'true'\nsteps: [{name: a, sleep: 1s, when: 'false'}]")
	p.start(`{}`)
	p.advance(time.Second)

	require.Len(t, p.list(&workflowv1.ListExecutionsRequest{}), 2)
	require.NoError(t, p.tryCancel(2))
}
