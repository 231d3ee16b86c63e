package workflow_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

const (
	openValve = `
steps:
  - name: open
    command: {device_id: "${input.valve}", command_type: VALVE_OPEN, command_payload: {valve: 1, duration_sec: 3600}}
    compensate:
      command: {device_id: "${input.valve}", command_type: VALVE_CLOSE, command_payload: {valve: 1}}
`
	fill      = "  - {name: fill, sleep: 1m}\n"
	startPump = `  - {name: start, command: {device_id: "${input.pump}", command_type: PUMP_START, command_payload: {duration_sec: 600}}, retry: {delays: [5s]}}
`

	oneDevice  = `{"valve": "well", "pump": "well"}`
	twoDevices = `{"valve": "well", "pump": "pump"}`
)

func (f *fixture) emergencyStop(deviceIDs ...string) int64 {
	f.t.Helper()

	created, err := f.Automation.CreateHold(f.t.Context(), &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{DeviceIds: deviceIDs, Stop: true, AllowEmpty: true, Reason: "a pipe has burst"},
	})
	require.NoError(f.t, err)

	return created.GetHold().GetId()
}

func (f *fixture) release(holdID int64) {
	f.t.Helper()

	_, err := f.Automation.ReleaseHold(f.t.Context(), &automationv1.ReleaseHoldRequest{Id: holdID})
	require.NoError(f.t, err)
}

// startAndOpen returns an execution whose valve is open.
func (f *fixture) startAndOpen(input string) int64 {
	f.t.Helper()

	id := f.start(input)
	f.answer(f.receive(0, "VALVE_OPEN"), "")
	f.advance(0)

	return id
}

// obey acknowledges every command of the next ten minutes, and returns their types.
func (f *fixture) obey() (types []string) {
	f.t.Helper()

	for _, after := range slices.Concat([]time.Duration{0}, slices.Repeat([]time.Duration{2 * time.Minute}, 5)) {
		for runs := f.inFlight(after); len(runs) > 0; runs = f.inFlight(0) {
			for _, run := range runs {
				types = append(types, run.GetCommandType())
				f.answer(run, "")
			}
		}
	}

	return types
}

func (f *fixture) requireStoppedBy(id, holdID int64, deviceID string) {
	f.t.Helper()
	f.requireStatus(id, "CANCELLED")

	failure := f.execution(id).GetError()
	require.Equal(f.t, "EMERGENCY_STOP", failure.GetCode())
	require.Equal(f.t, fmt.Sprintf("hold %d stopped the device %s", holdID, deviceID), failure.GetMessage())

	trail, err := f.Admin.ListAuditEntries(f.t.Context(), &adminv1.ListAuditEntriesRequest{Resource: fmt.Sprint("executions/", id)})
	require.NoError(f.t, err)
	require.Equal(f.t, "CancelExecution", trail.GetEntries()[0].GetAction())
	require.Equal(f.t, fmt.Sprint("hold ", holdID), trail.GetEntries()[0].GetActor())
}

func (f *fixture) count(query string) (count int) {
	f.t.Helper()
	require.NoError(f.t, postgrestest.Connect(f.t, f.DatabaseURL).QueryRow(f.t.Context(), query).Scan(&count))

	return count
}

func TestAWorkflowThatIsStoppedHalfwayClosesItsValveAndNeverStartsThePump(t *testing.T) {
	for _, leaderLate := range []time.Duration{0, 30 * time.Minute} {
		t.Run(leaderLate.String(), func(t *testing.T) {
			f := newFixture(t, openValve+fill+startPump)
			id := f.startAndOpen(oneDevice)

			hold := f.emergencyStop("well")
			f.release(hold)

			f.Clock.Advance(leaderLate)
			_, err := f.Replica.Workflow.FireTimers(t.Context())
			require.NoError(t, err)

			require.Equal(t, []string{"VALVE_CLOSE"}, slices.Compact(f.obey()))
			require.Equal(t, "open, fill CANCELLED, undo open", f.history(id))
			f.requireStoppedBy(id, hold, "well")
			require.Zero(t, f.count(`SELECT count(*) FROM automation_pending_stops`))
		})
	}
}

func TestAStopLeavesAloneOtherDevicesAndWhatBeginsAfterItsRelease(t *testing.T) {
	f := newFixture(t, openValve+fill+startPump)
	elsewhere := f.startAndOpen(`{"valve": "hill", "pump": "hill"}`)

	f.release(f.emergencyStop("well"))
	later := f.start(oneDevice)

	f.obey()
	f.requireStatus(elsewhere, "SUCCEEDED")
	f.requireStatus(later, "SUCCEEDED")
}

func TestAnExecutionCannotOutrunAStopWhileNobodyLeads(t *testing.T) {
	f := newFixture(t, "repeat_while: 'true'"+openValve+"  - {name: a, task: {handler: do}}")
	id := f.startAndOpen(oneDevice)
	task := f.lease("a")

	hold := f.emergencyStop("well")
	f.release(hold)
	f.succeed(task, oneDevice)

	require.Equal(t, []string{"VALVE_CLOSE"}, slices.Compact(f.obey()))
	f.requireStoppedBy(id, hold, "well")
	require.Len(t, f.list(&workflowv1.ListExecutionsRequest{}), 1)
}

func TestAStopEndsTheRetriesOfACommandToAnotherDevice(t *testing.T) {
	f := newFixture(t, openValve+startPump)
	id := f.startAndOpen(twoDevices)
	f.answer(f.receive(0, "PUMP_START"), "LOW_PRESSURE")

	hold := f.emergencyStop("well")
	f.release(hold)

	require.Equal(t, []string{"VALVE_CLOSE"}, slices.Compact(f.obey()))
	f.requireStoppedBy(id, hold, "well")
}

func TestANewLeaderSendsNoWaitingStepBeforeItHasDealtWithAStop(t *testing.T) {
	f := newFixture(t, openValve+startPump)
	stopped := f.startAndOpen(twoDevices)
	other := f.start(`{"valve": "hill", "pump": "hill"}`)
	f.advance(0)

	hold := f.emergencyStop("well")
	f.release(hold)
	f.Dispatch()

	sent, err := f.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_SENT})
	require.NoError(t, err)
	require.Empty(t, sent.GetRuns())

	f.obey()
	f.requireStoppedBy(stopped, hold, "well")
	require.Equal(t, "open, start CANCELLED, undo open", f.history(stopped))
	f.requireStatus(other, "SUCCEEDED")
}

func TestAStopCancelsAnExecutionWhoseFirstCommandIsOnItsWay(t *testing.T) {
	f := newFixture(t, openValve+startPump)
	id := f.start(twoDevices)
	open := f.receive(0, "VALVE_OPEN")

	hold := f.emergencyStop("well")
	f.release(hold)
	f.advance(0)
	require.True(t, f.execution(id).GetCancelRequested())

	f.answer(open, "")
	require.Equal(t, []string{"VALVE_CLOSE"}, slices.Compact(f.obey()))
	require.Equal(t, "open, undo open", f.history(id))
	f.requireStoppedBy(id, hold, "well")
}

func TestAnExecutionThatTriesAStoppedDeviceIsCancelledAndNotHeld(t *testing.T) {
	f := newFixture(t, "hold_on_failure: true\nrepeat_while: 'true'"+openValve+startPump)

	_, err := f.Automation.CreateHold(t.Context(), &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{DeviceIds: []string{"pump"}, AllowEmpty: true, Reason: "rain"},
	})
	require.NoError(t, err)

	held := f.startAndOpen(`{"valve": "hill", "pump": "pump"}`)
	f.requireStatus(held, "HELD")

	hold := f.emergencyStop("pump")
	id := f.start(twoDevices)

	require.ElementsMatch(t, []string{"VALVE_CLOSE", "VALVE_OPEN", "VALVE_CLOSE"}, f.obey())

	for _, each := range []int64{held, id} {
		require.Equal(t, "open, start ON_HOLD, undo open", f.history(each))
		f.requireStoppedBy(each, hold, "pump")
	}

	require.Len(t, f.list(&workflowv1.ListExecutionsRequest{}), 2)
}

func TestASafeCommandToAStoppedDeviceCancelsNothing(t *testing.T) {
	f := newFixture(t, "steps:\n  - {name: stop, command: {device_id: well, command_type: PUMP_STOP}}\n"+fill)

	f.emergencyStop("well")
	id := f.start(`{}`)

	require.Equal(t, []string{"PUMP_STOP"}, f.obey())
	f.requireStatus(id, "SUCCEEDED")
}

func TestAStopNeverCancelsAnUndo(t *testing.T) {
	f := newFixture(t, openValve+"  - {name: a, task: {handler: do}, compensate: {task: {handler: undo}}}\n  - {name: b, task: {handler: do}}")
	id := f.startAndOpen(oneDevice)

	f.complete("a")
	f.fail(f.lease("b"), "FATAL")
	f.emergencyStop("well")
	f.advance(0)
	f.complete("undo a")
	f.obey()

	f.requireStatus(id, "FAILED")
	require.Equal(t, "open, a, b FATAL, undo a, undo open", f.history(id))
}

func TestAStopGoesOnAfterACrashBetweenItsBatches(t *testing.T) {
	f := newFixture(t, "steps:\n  - {name: stop, command: {device_id: '${input.well}', command_type: PUMP_STOP}}\n  - {name: soak, sleep: 24h}")

	const executions = store.BatchSize + 100

	var (
		wells  []string
		inputs []*structpb.Struct
	)

	for i := range executions {
		wells, inputs = append(wells, fmt.Sprint("w", i)), append(inputs, object(t, fmt.Sprintf(`{"well": "w%d"}`, i)))
	}

	for some := range slices.Chunk(inputs, 1000) {
		_, err := f.Workflow.BatchStartExecutions(t.Context(), &workflowv1.BatchStartExecutionsRequest{Workflow: "flow", Inputs: some})
		require.NoError(t, err)
	}

	f.advance(0)

	for some := range slices.Chunk(wells[1:], 1000) {
		f.release(f.emergencyStop(some...))
	}

	const audited = `SELECT count(*) FROM audit_entries WHERE action = 'CancelExecution'`

	require.NoError(t, f.execSQL(fmt.Sprintf(`ALTER TABLE audit_entries ADD CONSTRAINT crash CHECK (resource <> 'executions/%d') NOT VALID`, executions)))
	_, err := f.Replica.Workflow.ProcessCommands(t.Context())
	require.ErrorContains(t, err, "crash")
	require.Equal(t, store.BatchSize-1, f.count(audited))

	require.NoError(t, f.execSQL(`ALTER TABLE audit_entries DROP CONSTRAINT crash`))
	f.Server = f.StartReplica()
	f.advance(0)

	require.Equal(t, executions-1, f.count(audited))
	require.Equal(t, executions-1, f.count(`SELECT count(*) FROM workflow_executions WHERE status = 'cancelled'`))
	f.requireStatus(1, "RUNNING")
}

func TestTheUndoClosesNoValveWhileTheStoppedPumpIsOn(t *testing.T) {
	f := newFixture(t, openValve+startPump+"  - {name: water, sleep: 9m}\n")
	f.startAndOpen(oneDevice)
	f.answer(f.receive(0, "PUMP_START"), "")
	f.advance(0)

	f.emergencyStop("well")
	f.receive(0, "PUMP_STOP")
	f.answer(f.receive(time.Minute, "PUMP_STOP"), "")
	f.receive(0, "VALVE_CLOSE")
}
