package workflow_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const (
	executionFailed = adminv1.AlertKind_ALERT_KIND_EXECUTION_FAILED
	workStalled     = adminv1.AlertKind_ALERT_KIND_WORK_STALLED

	singleAttempt = `steps: [{name: a, task: {handler: do}, timeout: 24h, retry: {}}]`
)

func (f *fixture) failOnce(code string) int64 {
	f.t.Helper()

	id := f.start(`{}`)
	f.advance(0)
	f.fail(f.lease("a"), code)

	return id
}

func TestFailuresAreGroupedByErrorUntilRedrivenOrAcknowledged(t *testing.T) {
	f := newFixture(t, singleAttempt)
	first, second, third := f.failOnce("NO_TARIFF"), f.failOnce("NO_TARIFF"), f.failOnce("NO_METER")

	const noMeter = "1 failed execution of flow, with the error NO_METER: #3"

	open := f.RequireAlerts(executionFailed, "2 failed executions of flow, with the error NO_TARIFF: #2, #1", noMeter)
	assert.Equal(t, "workflows/flow", open[0].GetResource())
	assert.Equal(t, third, open[0].GetExamples()[0].GetExecutionId())

	require.NoError(t, f.tryRedrive(first, false))
	f.advance(time.Second)
	f.fail(f.lease("a"), "NO_TARIFF")
	require.NoError(t, f.tryRedrive(second, false))

	again := f.RequireAlerts(executionFailed, "1 failed execution of flow, with the error NO_TARIFF: #1", noMeter)[1]
	assert.True(t, again.GetExamples()[0].GetOpenedAt().AsTime().Equal(f.Clock.Now()), "the second failure is told too")

	require.NoError(t, f.tryRedrive(first, false))
	f.Acknowledge(f.RequireAlerts(executionFailed, noMeter)[0])
	f.RequireAlerts(executionFailed)
}

func TestAnErrorCodeForEachFailureMakesNoAlertForEach(t *testing.T) {
	f := newFixture(t, singleAttempt)
	for i := range 30 {
		f.failOnce(fmt.Sprint("NO_METER_", i))
	}

	open := f.OpenAlerts(executionFailed)
	require.Len(t, open, 26)
	assert.EqualValues(t, 5, open[0].GetCount())
	assert.Contains(t, open[0].GetSummary(), "#30 (NO_METER_29)")
}

func TestAStuckUndoNeedsAnOperatorUntilItIsRedriven(t *testing.T) {
	f := newFixture(t, threeSteps)
	id := f.start(`{}`)
	f.advance(0)
	f.complete("a")
	f.fail(f.lease("b"), "FATAL")
	f.RequireAlerts(executionFailed)
	f.fail(f.lease("undo a"), "FATAL")

	open := f.RequireAlerts(executionFailed, "1 execution of flow in need of an operator, with the error FATAL: #1")[0]
	assert.Equal(t, "/executions/1", open.GetPath())
	assert.False(t, open.GetNeedsAcknowledgement())

	require.NoError(t, f.tryRedrive(id, false))
	f.RequireAlerts(executionFailed)
}

func TestARejectionAHoldAndACancelAreNoFailures(t *testing.T) {
	f := newFixture(t, `steps: [{name: ask, wait: {signal: go}}, {name: start, command: {device_id: pump, command_type: RESTART}}]`)
	f.AddDevice("pump", "pump")

	_, err := f.Automation.CreateHold(t.Context(), &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{All: true, Reason: "rain"}})
	require.NoError(t, err)

	rejected, held, cancelled := f.start(`{}`), f.start(`{}`), f.start(`{}`)
	f.advance(0)
	require.NoError(t, f.trySignal(&workflowv1.SignalExecutionRequest{Id: rejected, Signal: "go", Reject: true}))
	require.NoError(t, f.trySignal(&workflowv1.SignalExecutionRequest{Id: held, Signal: "go"}))
	require.NoError(t, f.tryCancel(cancelled))
	f.advance(0)

	assert.Equal(t, "REJECTED", f.execution(rejected).GetError().GetCode())
	assert.Equal(t, "ON_HOLD", f.execution(held).GetError().GetCode())
	f.RequireAlerts(executionFailed)
}

func TestTasksWithNoWorkerAreStalled(t *testing.T) {
	f := newFixture(t, singleAttempt)
	f.start(`{}`)
	f.advance(0)
	f.advance(29 * time.Second)
	f.RequireAlerts(workStalled)

	f.advance(time.Second)
	assert.Equal(t, "handlers/do", f.RequireAlerts(workStalled, "1 handler with tasks and no worker: do")[0].GetResource())

	busy := f.lease("a")
	f.start(`{}`)
	f.advance(0)
	f.RequireAlerts(workStalled)

	f.advance(time.Hour)
	f.RequireAlerts(workStalled)

	f.succeed(busy, `{}`)
	f.pause()
	f.RequireAlerts(workStalled)
}

func TestAScheduleIsBlockedWhileItsExecutionOverruns(t *testing.T) {
	f := newFixture(t, everyMinute("", ""))
	f.advance(time.Minute)

	first := f.leaseAt("06:00")
	f.advance(time.Minute)
	f.RequireAlerts(workStalled)

	for range 3 {
		f.advance(time.Minute)
		assert.EqualValues(t, 1, f.RequireAlerts(workStalled, "1 blocked schedule: flow")[0].GetId())
	}

	f.succeed(first, `{}`)
	f.advance(0)
	f.RequireAlerts(workStalled)
}

func TestOccurrencesThatAnOutageCostsAreALossAndThoseOfAPauseAreNot(t *testing.T) {
	f := newFixture(t, everyMinute("", ""))
	f.pause()
	f.advance(10 * time.Minute)
	f.RequireAlerts(workStalled)

	f.resume()
	f.advance(0)
	f.succeed(f.lease("a"), `{}`)
	f.RequireAlerts(workStalled)

	f.advance(10 * time.Minute)

	open := f.RequireAlerts(workStalled, "1 gap in a workflow's schedule: flow (OVERTAKEN)")[0]
	assert.Equal(t, "9 missed, from 2027-03-01T06:10:00Z", open.GetExamples()[0].GetDetail())

	f.Acknowledge(open)
	f.RequireAlerts(workStalled)
}

func TestEndingsAreWatchedByCursor(t *testing.T) {
	f := newFixture(t, singleAttempt)
	id := f.failOnce("NO_TARIFF")

	f.StopPump("pump")
	f.Dispatch()
	require.NoError(t, f.tryRedrive(id, false))
	f.advance(0)
	f.complete("a")

	watch := func(cursor int64, count int) (events []*workflowv1.ExecutionEvent) {
		stream, err := f.Workflow.WatchExecutions(t.Context(), &workflowv1.WatchExecutionsRequest{Cursor: &cursor, Workflow: "flow"})
		require.NoError(t, err)

		for len(events) < count {
			message, err := stream.Receive()
			require.NoError(t, err)

			events = append(events, message.GetEvents()...)
		}

		return events
	}

	events := watch(0, 2)
	assert.Equal(t, "workflow.execution.failed.v1", events[0].GetType())
	assert.Equal(t, "NO_TARIFF", events[0].GetError().GetCode())
	assert.Equal(t, id, events[0].GetExecutionId())
	assert.Equal(t, "workflow.execution.succeeded.v1", watch(events[0].GetCursor(), 1)[0].GetType())
}

func TestAWorkersRejectionIsAFailure(t *testing.T) {
	f := newFixture(t, singleAttempt)
	f.failOnce("REJECTED")
	f.apply(singleAttempt + "\nhold_on_failure: true")
	f.failOnce("ON_HOLD")

	f.RequireAlerts(executionFailed,
		"1 failed execution of flow, with the error REJECTED: #1", "1 execution of flow in need of an operator, with the error ON_HOLD: #2")
}

func TestAPausedWorkflowHidesNoOthersTasks(t *testing.T) {
	f := newFixture(t, singleAttempt)
	f.start(`{}`)
	f.advance(0)
	f.pause()
	f.apply(singleAttempt + "\nname: other")

	_, err := f.Workflow.StartExecution(t.Context(), &workflowv1.StartExecutionRequest{Workflow: "other"})
	require.NoError(t, err)

	f.advance(0)
	f.advance(time.Minute)
	assert.Equal(t, "/executions/2", f.RequireAlerts(workStalled, "1 handler with tasks and no worker: do")[0].GetPath())
}

func TestAnOccurrenceWhoseKeyIsHeldIsALoss(t *testing.T) {
	f := newFixture(t, everyMinute("", `key: "${input.well}"`))
	f.start(`{"well": "A"}`)
	f.advance(0)

	manual := f.lease("a")
	f.advance(time.Minute)
	f.Acknowledge(f.RequireAlerts(workStalled, "1 gap in a workflow's schedule: flow (KEY_HELD)")[0])

	f.succeed(manual, `{}`)
	f.advance(time.Minute)
	f.RequireAlerts(workStalled)
}
