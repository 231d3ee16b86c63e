package workflow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const pumping = `
steps:
  - name: start
    command: {device_id: "well-${input.well}", command_type: PUMP_START, command_payload: {duration_sec: "${input.minutes * 60.0}"}, labels: {farm: north}}
    retry: {delays: [2s]}
    timeout: 90s
    compensate:
      command: {device_id: "well-${input.well}", command_type: PUMP_STOP}
  - {name: soak, sleep: 1h}
`

const well = `{"well": 4000001, "minutes": 30}`

// inFlight lets both domains do their work, and returns the commands that are then on their way.
func (f *fixture) inFlight(after time.Duration) []*automationv1.Run {
	f.t.Helper()

	f.advance(after)

	for range 2 {
		f.Dispatch()
		f.advance(0)
	}

	listed, err := f.Automation.ListRuns(f.t.Context(), &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_SENT})
	require.NoError(f.t, err)

	return listed.GetRuns()
}

// receive returns the one command that must be on its way.
func (f *fixture) receive(after time.Duration, commandType string) *automationv1.Run {
	f.t.Helper()

	runs := f.inFlight(after)
	require.Len(f.t, runs, 1, commandType)
	require.Equal(f.t, commandType, runs[0].GetCommandType())

	return runs[0]
}

// answer with no code is a success.
func (f *fixture) answer(run *automationv1.Run, code string) {
	f.t.Helper()

	result := &automationv1.Result{RunId: run.GetId(), Attempt: run.GetAttempt()}
	if code != "" {
		result.Error = &automationv1.CommandError{Code: code}
	}

	_, err := f.Gateway.ReportResults(f.t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{result}})
	require.NoError(f.t, err)
}

func TestACommandIsOneAttemptWhoseRunRetries(t *testing.T) {
	f := newFixture(t, pumping)
	id := f.start(well)

	first := f.receive(0, "PUMP_START")
	require.Equal(t, "well-4000001", first.GetDeviceId())
	require.Equal(t, map[string]any{"duration_sec": 1800.0}, first.GetCommandPayload().AsMap())
	require.Equal(t, automationv1.TriggerType_TRIGGER_TYPE_MANUAL, first.GetTriggerType())
	require.Equal(t, first.GetId(), f.execution(id).GetRunId())

	f.answer(first, "LOW_PRESSURE")

	second := f.receive(2*time.Second, "PUMP_START")
	require.Equal(t, first.GetId(), second.GetId())

	// The leader comes by only after the step's timeout, but the run ended before it.
	f.answer(second, "")
	f.advance(time.Hour)
	f.advance(time.Hour)

	f.requireStatus(id, "SUCCEEDED")
	require.Equal(t, "start, soak", f.history(id))
	require.Equal(t, "well-4000001", f.transitions(id)[0].GetInput().AsMap()["device_id"])
	require.Equal(t, first.GetId(), f.transitions(id)[0].GetRunId())
}

func TestAFailedCommandIsUndoneOnlyIfItMayHaveActed(t *testing.T) {
	f := newFixture(t, pumping)

	refused := f.start(well)
	f.answer(f.receive(0, "PUMP_START"), "LOW_PRESSURE")
	f.answer(f.receive(2*time.Second, "PUMP_START"), "LOW_PRESSURE")
	require.Empty(t, f.inFlight(0))
	require.Equal(t, "start LOW_PRESSURE", f.history(refused))
	f.requireStatus(refused, "FAILED")

	silent := f.start(well)
	f.receive(0, "PUMP_START")
	require.Empty(t, f.inFlight(time.Minute))
	f.answer(f.receive(2*time.Second, "PUMP_START"), "LOW_PRESSURE")
	f.answer(f.receive(0, "PUMP_STOP"), "")
	f.advance(0)
	require.Equal(t, "start LOW_PRESSURE, undo start", f.history(silent))
}

func TestATimeoutStopsFurtherSendsAndWaitsForTheRun(t *testing.T) {
	f := newFixture(t, pumping)
	id := f.start(well)

	f.answer(f.receive(0, "PUMP_START"), "LOW_PRESSURE")

	second := f.receive(time.Minute, "PUMP_START")
	require.Equal(t, second.GetId(), f.receive(40*time.Second, "PUMP_START").GetId())
	require.Empty(t, f.history(id))

	f.answer(second, "")
	f.answer(f.receive(0, "PUMP_STOP"), "")
	f.advance(0)

	require.Equal(t, "start TIMEOUT, undo start", f.history(id))
	f.requireStatus(id, "FAILED")
}

func TestACommandThatWasNeverSentIsNotUndone(t *testing.T) {
	f := newFixture(t, pumping)

	_, err := f.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{
		DeviceId: "well-4000001", CommandType: "RESTART", AckTimeout: durationpb.New(day),
	})
	require.NoError(t, err)

	busy := f.receive(0, "RESTART")
	timedOut, cancelled := f.start(well), f.start(well)

	f.receive(0, "RESTART")
	require.NoError(t, f.tryCancel(cancelled))
	f.receive(0, "RESTART")
	f.receive(90*time.Second, "RESTART")
	f.answer(busy, "")

	require.Empty(t, f.inFlight(0))
	require.Equal(t, "start TIMEOUT; start CANCELLED", f.history(timedOut)+"; "+f.history(cancelled))
	f.requireStatus(cancelled, "CANCELLED")
}

func TestACancelUndoesACommandThatIsThenAcked(t *testing.T) {
	f := newFixture(t, pumping)
	id := f.start(well)

	start := f.receive(0, "PUMP_START")
	require.NoError(t, f.tryCancel(id))
	f.requireStatus(id, "RUNNING")

	f.answer(start, "")
	f.answer(f.receive(0, "PUMP_STOP"), "")
	f.advance(0)

	require.Equal(t, "start, undo start", f.history(id))
	f.requireStatus(id, "CANCELLED")
}

func TestACommandThatCannotBeSentFailsOnlyItsOwnStep(t *testing.T) {
	f := newFixture(t, pumping)

	inputs := map[string]string{
		`{"well": 1}`:                   "start EXPRESSION_FAILED",
		`{"well": [1], "minutes": 1}`:   "start EXPRESSION_FAILED",
		`{"well": 1, "minutes": 99999}`: "start INVALID_COMMAND",
		`{"well": "a b", "minutes": 1}`: "start INVALID_COMMAND",
		well:                            "",
	}

	ids := map[string]int64{}
	for input := range inputs {
		ids[input] = f.start(input)
	}

	f.receive(0, "PUMP_START")

	for input, history := range inputs {
		require.Equal(t, history, f.history(ids[input]), input)
	}

	require.Contains(t, f.execution(ids[`{"well": 1, "minutes": 99999}`]).GetError().GetMessage(), "duration_sec")
}

func TestHoldsAndPausesCoverCommandSteps(t *testing.T) {
	f := newFixture(t, pumping)
	id := f.start(well)

	f.pause()
	require.Empty(t, f.inFlight(0))

	_, err := f.Automation.CreateHold(t.Context(),
		&automationv1.CreateHoldRequest{Hold: &automationv1.Hold{Labels: map[string]string{"farm": "north"}, AllowEmpty: true, Reason: "rain"}})
	require.NoError(t, err)

	f.resume()
	require.Empty(t, f.inFlight(0))
	require.Equal(t, "start ON_HOLD", f.history(id))
}

func TestARedriveSendsAgainACommandWhoseUndoWasSkipped(t *testing.T) {
	f := newFixture(t, pumping+"  - {name: a, task: {handler: do}}")
	id := f.start(well)

	f.answer(f.receive(0, "PUMP_START"), "")
	f.advance(0)
	f.advance(time.Hour)
	f.fail(f.lease("a"), "FATAL")

	stop := f.receive(0, "PUMP_STOP")
	_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: stop.GetId()})
	require.NoError(t, err)
	require.Empty(t, f.inFlight(time.Minute))

	require.NoError(t, f.tryRedrive(id, true))
	require.NoError(t, f.tryRedrive(id, false))
	f.receive(0, "PUMP_START")
}
