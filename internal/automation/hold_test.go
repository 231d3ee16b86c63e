package automation_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func (f *fixture) tryHold(fields string) (*automationv1.CreateHoldResponse, error) {
	hold := parse(f.t, &automationv1.Hold{}, fields)
	hold.Reason = cmp.Or(hold.GetReason(), "rain")

	return f.Automation.CreateHold(f.t.Context(), &automationv1.CreateHoldRequest{Hold: hold})
}

func (f *fixture) hold(fields string) *automationv1.CreateHoldResponse {
	f.t.Helper()

	created, err := f.tryHold(fields)
	require.NoError(f.t, err)

	return created
}

func (f *fixture) release(created *automationv1.CreateHoldResponse) error {
	_, err := f.Automation.ReleaseHold(f.t.Context(), &automationv1.ReleaseHoldRequest{Id: created.GetHold().GetId()})

	return err
}

func devicesOf(commands []*automationv1.Command) []string {
	var devices []string
	for _, command := range commands {
		devices = append(devices, command.GetDeviceId())
	}

	return devices
}

func TestWhatAHoldCovers(t *testing.T) {
	for name, test := range map[string]struct {
		scope        string
		held, passed []string
	}{
		"devices":    {`"device_ids": ["c", "a", "a"]`, []string{"a", "c"}, []string{"b"}},
		"one label":  {`"labels": {"crop": "corn"}`, []string{"a", "b"}, []string{"c"}},
		"two labels": {`"labels": {"crop": "corn", "side": "north"}`, []string{"a"}, []string{"b", "c"}},
		"everything": {`"all": true`, []string{"a", "b", "c"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.create(`"device_id": "a", "labels": {"crop": "corn", "side": "north"}`)
			f.create(`"device_id": "a", "labels": {"crop": "corn", "side": "north"}`)
			f.create(`"device_id": "b", "labels": {"crop": "corn"}`)
			f.create(`"device_id": "c"`)

			created := f.hold(test.scope + `, "command_type": "PUMP_STOP"`)
			require.Len(t, test.held, int(created.GetCommandedDeviceCount()))

			stops := f.advance(0)
			require.ElementsMatch(t, test.held, devicesOf(stops))

			for _, command := range stops {
				require.Equal(t, "PUMP_STOP", command.GetCommandType())
				f.ack(command)
			}

			require.ElementsMatch(t, test.passed, devicesOf(f.advance(time.Minute)))

			for _, run := range f.runs(nil) {
				if run.GetCommandType() == "PUMP_START" && slices.Contains(test.held, run.GetDeviceId()) {
					require.Equal(t, "ON_HOLD", state(run))
					require.Equal(t, "hold 1: rain", run.GetErrorMessage())
				}
			}
		})
	}
}

func TestAHoldEndsWaitingAndManualRunsButNotSafeOnes(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()
	waiting, safe := f.send(start), f.send(`"command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`)

	require.EqualValues(t, 2, f.hold(`"all": true`).GetStoppedRunCount())
	f.requireState(waiting.GetId(), "ON_HOLD")
	require.Equal(t, "ON_HOLD", state(f.send(start)))
	require.Equal(t, "ON_HOLD", state(f.trigger(f.create())))

	f.none(0)
	f.ack(busy)
	f.requireState(busy.GetRunId(), "acked")
	require.Equal(t, safe.GetId(), f.one(0).GetRunId())
}

func TestACommandInFlightAtAnEmergencyStopIsNeverRetried(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	command := f.one(time.Minute)

	require.NoError(t, f.release(f.hold(`"device_ids": ["pump"]`)))

	f.fail(command)
	f.none(time.Hour)
	f.requireStates(job, "ON_HOLD")
}

func TestAHoldEndsByTimeOrByRelease(t *testing.T) {
	f := newFixture(t)
	job := f.create(everyMinute)

	timed := f.hold(`"all": true, "until": "2027-03-01T06:01:00Z"`)
	f.none(time.Minute)
	f.ack(f.one(time.Minute))
	requireAPIError(t, f.release(timed), connect.CodeFailedPrecondition, "")

	indefinite := f.hold(`"all": true`)
	f.none(time.Minute)

	active, err := f.Automation.ListHolds(t.Context(), &automationv1.ListHoldsRequest{})
	require.NoError(t, err)
	require.Len(t, active.GetHolds(), 1)
	require.True(t, proto.Equal(indefinite.GetHold(), active.GetHolds()[0]))

	require.NoError(t, f.release(indefinite))
	f.none(0)
	f.one(time.Minute)
	f.requireStates(job, "ON_HOLD", "acked", "ON_HOLD", "sent")

	all, err := f.Automation.ListHolds(t.Context(), &automationv1.ListHoldsRequest{IncludeEnded: true})
	require.NoError(t, err)
	require.Len(t, all.GetHolds(), 2)
	require.False(t, all.GetHolds()[0].GetActive())
}

func TestAnOccurrenceInsideAHoldStaysHeldIfTheLeaderIsLate(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.hold(`"all": true, "until": "2027-03-01T06:05:00Z"`)

	f.none(10 * time.Minute)
	f.requireStates(job, "ON_HOLD")
}

func TestAJobThatIsRelabelledFallsUnderTheHold(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()
	job := f.create()
	f.trigger(job)
	f.hold(`"labels": {"crop": "corn"}`)

	f.change(job, `"labels": {"crop": "corn"}`)
	f.ack(busy)

	f.none(0)
	f.requireStates(job, "ON_HOLD")
}

func TestBadHoldsChangeNothing(t *testing.T) {
	f := newFixture(t)

	for fields, field := range map[string]string{
		``:                                    "hold",
		`"all": true, "device_ids": ["pump"]`: "hold",
		`"device_ids": ["a b"]`:               "hold.device_ids[0]",
		`"all": true, "until": "2027-03-01T05:00:00Z"`: "hold.until",
		`"all": true, ` + start:                        "hold.command_type",
		`"all": true, "command_type": "HALT"`:          "hold.command_type",
		`"all": true, "command_payload": {"valve": 1}`: "hold.command_type",
		`"all": true, "command_type": "VALVE_CLOSE"`:   "hold.command_payload.valve",
	} {
		_, err := f.tryHold(fields)
		requireAPIError(t, err, connect.CodeInvalidArgument, field)
	}

	checked, err := f.Automation.CreateHold(t.Context(), parse(t, &automationv1.CreateHoldRequest{},
		`"validate_only": true, "hold": {"device_ids": ["pump"], "reason": "rain", "command_type": "PUMP_STOP"}`))
	require.NoError(t, err)
	require.EqualValues(t, 1, checked.GetCommandedDeviceCount())

	f.create()
	require.Equal(t, "PUMP_START", f.one(time.Minute).GetCommandType())
}

func TestATypeThatCeasesToBeSafeIsHeld(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.put(doseSource(500, "safe: true")))

	busy, waiting := f.occupy(), f.send(dose)
	f.hold(`"all": true`)
	f.requireState(waiting.GetId(), "queued")

	require.NoError(t, f.put(doseSource(500, "")))
	f.ack(busy)
	f.none(0)
	f.requireState(waiting.GetId(), "ON_HOLD")
}

func TestAHoldOnLabelsLeavesOtherWaitingRunsAlone(t *testing.T) {
	f := newFixture(t)
	f.occupy()

	north, south := f.send(restart, `"labels": {"field": "north"}`), f.send(restart, `"labels": {"field": "south"}`)
	f.hold(`"labels": {"field": "north"}`)

	f.requireState(north.GetId(), "ON_HOLD")
	f.requireState(south.GetId(), "queued")
}
