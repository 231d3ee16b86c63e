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
func (p *plant) inFlight(after time.Duration) []*automationv1.Run {
	p.t.Helper()

	p.advance(after)

	for range 2 {
		p.Dispatch()
		p.advance(0)
	}

	listed, err := p.Automation.ListRuns(p.t.Context(), &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_SENT})
	require.NoError(p.t, err)

	return listed.GetRuns()
}

// receive returns the one command that must be on its way.
func (p *plant) receive(after time.Duration, commandType string) *automationv1.Run {
	p.t.Helper()

	runs := p.inFlight(after)
	require.Len(p.t, runs, 1, commandType)
	require.Equal(p.t, commandType, runs[0].GetCommandType())

	return runs[0]
}

// answer with no code is a success.
func (p *plant) answer(run *automationv1.Run, code string) {
	p.t.Helper()

	result := &automationv1.Result{RunId: run.GetId(), Attempt: run.GetAttempt()}
	if code != "" {
		result.Error = &automationv1.CommandError{Code: code}
	}

	_, err := p.Gateway.ReportResults(p.t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{result}})
	require.NoError(p.t, err)
}

func TestACommandIsOneAttemptWhoseRunRetries(t *testing.T) {
	p := newPlant(t, pumping)
	id := p.start(well)

	first := p.receive(0, "PUMP_START")
	require.Equal(t, "well-4000001", first.GetDeviceId())
	require.Equal(t, map[string]any{"duration_sec": 1800.0}, first.GetCommandPayload().AsMap())
	require.Equal(t, automationv1.TriggerType_TRIGGER_TYPE_MANUAL, first.GetTriggerType())
	require.Equal(t, first.GetId(), p.execution(id).GetRunId())

	p.answer(first, "LOW_PRESSURE")

	second := p.receive(2*time.Second, "PUMP_START")
	require.Equal(t, first.GetId(), second.GetId())

	// The leader comes by only after the step's timeout, but the run ended before it.
	p.answer(second, "")
	p.advance(time.Hour)
	p.advance(time.Hour)

	p.requireStatus(id, "SUCCEEDED")
	require.Equal(t, "start, soak", p.history(id))
	require.Equal(t, "well-4000001", p.transitions(id)[0].GetInput().AsMap()["device_id"])
	require.Equal(t, first.GetId(), p.transitions(id)[0].GetRunId())
}

func TestAFailedCommandIsUndoneOnlyIfItMayHaveActed(t *testing.T) {
	p := newPlant(t, pumping)

	refused := p.start(well)
	p.answer(p.receive(0, "PUMP_START"), "LOW_PRESSURE")
	p.answer(p.receive(2*time.Second, "PUMP_START"), "LOW_PRESSURE")
	require.Empty(t, p.inFlight(0))
	require.Equal(t, "start LOW_PRESSURE", p.history(refused))
	p.requireStatus(refused, "FAILED")

	silent := p.start(well)
	p.receive(0, "PUMP_START")
	require.Empty(t, p.inFlight(time.Minute))
	p.answer(p.receive(2*time.Second, "PUMP_START"), "LOW_PRESSURE")
	p.answer(p.receive(0, "PUMP_STOP"), "")
	p.advance(0)
	require.Equal(t, "start LOW_PRESSURE, undo start", p.history(silent))
}

func TestATimeoutStopsFurtherSendsAndWaitsForTheRun(t *testing.T) {
	p := newPlant(t, pumping)
	id := p.start(well)

	p.answer(p.receive(0, "PUMP_START"), "LOW_PRESSURE")

	second := p.receive(time.Minute, "PUMP_START")
	require.Equal(t, second.GetId(), p.receive(40*time.Second, "PUMP_START").GetId())
	require.Empty(t, p.history(id))

	p.answer(second, "")
	p.answer(p.receive(0, "PUMP_STOP"), "")
	p.advance(0)

	require.Equal(t, "start TIMEOUT, undo start", p.history(id))
	p.requireStatus(id, "FAILED")
}

func TestACommandThatNeverLeftIsNotUndone(t *testing.T) {
	p := newPlant(t, pumping)

	_, err := p.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{
		DeviceId: "well-4000001", CommandType: "RESTART", AckTimeout: durationpb.New(day),
	})
	require.NoError(t, err)

	busy := p.receive(0, "RESTART")
	timedOut, cancelled := p.start(well), p.start(well)

	p.receive(0, "RESTART")
	require.NoError(t, p.tryCancel(cancelled))
	p.receive(0, "RESTART")
	p.receive(90*time.Second, "RESTART")
	p.answer(busy, "")

	require.Empty(t, p.inFlight(0))
	require.Equal(t, "start TIMEOUT; start CANCELLED", p.history(timedOut)+"; "+p.history(cancelled))
	p.requireStatus(cancelled, "CANCELLED")
}

func TestACancelUndoesACommandThatIsThenAcked(t *testing.T) {
	p := newPlant(t, pumping)
	id := p.start(well)

	start := p.receive(0, "PUMP_START")
	require.NoError(t, p.tryCancel(id))
	p.requireStatus(id, "RUNNING")

	p.answer(start, "")
	p.answer(p.receive(0, "PUMP_STOP"), "")
	p.advance(0)

	require.Equal(t, "start, undo start", p.history(id))
	p.requireStatus(id, "CANCELLED")
}

func TestACommandThatCannotBeSentFailsOnlyItsOwnStep(t *testing.T) {
	p := newPlant(t, pumping)

	inputs := map[string]string{
		`{"well": 1}`:                   "start EXPRESSION_FAILED",
		`{"well": [1], "minutes": 1}`:   "start EXPRESSION_FAILED",
		`{"well": 1, "minutes": 99999}`: "start INVALID_COMMAND",
		`{"well": "a b", "minutes": 1}`: "start INVALID_COMMAND",
		well:                            "",
	}

	ids := map[string]int64{}
	for input := range inputs {
		ids[input] = p.start(input)
	}

	p.receive(0, "PUMP_START")

	for input, history := range inputs {
		require.Equal(t, history, p.history(ids[input]), input)
	}

	require.Contains(t, p.execution(ids[`{"well": 1, "minutes": 99999}`]).GetError().GetMessage(), "duration_sec")
}

func TestHoldsAndPausesCoverCommandSteps(t *testing.T) {
	p := newPlant(t, pumping)
	id := p.start(well)

	p.pause()
	require.Empty(t, p.inFlight(0))

	_, err := p.Automation.CreateHold(t.Context(),
		&automationv1.CreateHoldRequest{Hold: &automationv1.Hold{Labels: map[string]string{"farm": "north"}, Reason: "rain"}})
	require.NoError(t, err)

	p.resume()
	require.Empty(t, p.inFlight(0))
	require.Equal(t, "start ON_HOLD", p.history(id))
}

func TestARedriveSendsAgainACommandWhoseUndoWasSkipped(t *testing.T) {
	p := newPlant(t, pumping+"  - {name: a, task: {handler: do}}")
	id := p.start(well)

	p.answer(p.receive(0, "PUMP_START"), "")
	p.advance(0)
	p.advance(time.Hour)
	p.fail(p.take("a"), "FATAL")

	stop := p.receive(0, "PUMP_STOP")
	_, err := p.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: stop.GetId()})
	require.NoError(t, err)
	require.Empty(t, p.inFlight(time.Minute))

	require.NoError(t, p.tryRedrive(id, true))
	require.NoError(t, p.tryRedrive(id, false))
	p.receive(0, "PUMP_START")
}
