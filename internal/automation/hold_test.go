package automation_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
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
	f.hold(`"labels": {"crop": "corn"}, "allow_empty": true`)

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

	f.create()

	checked, err := f.Automation.CreateHold(t.Context(), parse(t, &automationv1.CreateHoldRequest{},
		`"validate_only": true, "hold": {"device_ids": ["pump"], "reason": "rain", "command_type": "PUMP_STOP"}`))
	require.NoError(t, err)
	require.EqualValues(t, 1, checked.GetCommandedDeviceCount())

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

// label gives a device labels, and registers it if need be.
func (f *fixture) label(deviceID, labels string) {
	f.t.Helper()
	f.setDevice(deviceID, `"labels": `+labels, "labels")
}

func TestALabelSelectsByDeviceAndByJob(t *testing.T) {
	const peach, corn, direct = "peach job", "corn job", "direct command"

	for name, test := range map[string]struct {
		hold string
		held []string
	}{
		"the device's label":   {`"labels": {"well": "w07"}`, []string{peach, corn, direct}},
		"a job's label":        {`"labels": {"crop": "peach"}`, []string{peach, direct}},
		"one of each":          {`"labels": {"well": "w07", "crop": "peach"}`, []string{peach, direct}},
		"with a command":       {`"labels": {"crop": "peach"}, "command_type": "PUMP_STOP"`, []string{peach, corn, direct}},
		"as an emergency stop": {`"labels": {"crop": "peach"}, "stop": true`, []string{peach, corn, direct}},
		"another device's":     {`"labels": {"well": "w08"}`, nil},
	} {
		for _, when := range []string{"before", "after"} {
			t.Run(name+", runs from "+when, func(t *testing.T) {
				f := newFixture(t)
				f.label("pump", `{"well": "w07"}`)
				f.label("other", `{"well": "w08"}`)
				f.Clock.Advance(30 * time.Second)
				f.send(closeValve(1), longTimeouts)
				f.one(0)

				jobs := map[string]*automationv1.Job{peach: f.create(`"labels": {"crop": "peach"}`), corn: f.create(`"labels": {"crop": "corn"}`)}

				if when == "after" {
					f.hold(test.hold)
				}

				runs := map[string]*automationv1.Run{direct: f.send(start)}
				f.none(30 * time.Second)

				if when == "before" {
					f.hold(test.hold)
				}

				for name, job := range jobs {
					runs[name] = f.runs(job)[0]

					found, err := f.Automation.GetJob(t.Context(), &automationv1.GetJobRequest{Id: job.GetId()})
					require.NoError(t, err)
					require.Equal(t, slices.Contains(test.held, name), found.GetHoldId() == 1, name)
				}

				for name, run := range runs {
					require.Equal(t, slices.Contains(test.held, name), state(f.run(run.GetId())) == "ON_HOLD", name)
				}

				require.Equal(t, test.held != nil, len(f.device("pump").GetHoldIds()) == 1)
				require.Equal(t, test.held == nil, len(f.device("other").GetHoldIds()) == 1)
			})
		}
	}
}

func TestADeletedJobBringsItsDeviceUnderAHoldOnlyWhileItsPumpCouldBeOn(t *testing.T) {
	f := newFixture(t)
	f.remove(f.create(`"labels": {"crop": "peach"}`))

	f.Clock.Advance(day + time.Hour)
	require.EqualValues(t, 1, f.hold(`"labels": {"crop": "peach"}`).GetCoveredDeviceCount())

	f.Clock.Advance(day)
	_, err := f.tryHold(`"labels": {"crop": "peach"}`)
	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_HOLD_COVERS_NOTHING, client.Reason(err))
}

func TestAHoldThatCoversNothingIsRefusedWithNearMatches(t *testing.T) {
	f := newFixture(t)
	f.label("pump-1", `{"well": "w07"}`)
	f.label("pump-2", `{"well": "w08"}`)
	f.setDevice("pump-2", `"address": "eui-77"`, "address")
	f.setDevice("old", `"retired": true`, "retired")
	f.create(`"device_id": "pump-2", "labels": {"crop": "peach"}`)

	for fields, want := range map[string]string{
		`"labels": {"well": "W07"}`:                  "hold.labels: no device or job has the label well=W07 (did you mean well=w07?); no hold",
		`"labels": {"crop": "paech"}`:                "(did you mean crop=peach?)",
		`"labels": {"farm": "north"}`:                "the label farm=north; no hold",
		`"labels": {"well": "w07", "crop": "peach"}`: "no device has them all",
		`"device_ids": ["pump-1", "pump-3"]`:         "hold.device_ids: there is no device pump-3 (did you mean pump-1 or pump-2?)",
		`"device_ids": ["other"]`:                    "there is no device other; no hold",
		`"device_ids": ["eui-77"]`:                   "eui-77 is the address of device pump-2",
		`"device_ids": ["old"]`:                      "each of these devices is retired",
	} {
		_, err := f.tryHold(fields)
		require.Equal(t, apiv1.ErrorReason_ERROR_REASON_HOLD_COVERS_NOTHING, client.Reason(err), fields)
		require.ErrorContains(t, err, want)
	}

	listed, err := f.Automation.ListHolds(t.Context(), &automationv1.ListHoldsRequest{IncludeEnded: true})
	require.NoError(t, err)
	require.Empty(t, listed.GetHolds())

	require.EqualValues(t, 1, f.hold(`"device_ids": ["old", "pump-1"]`).GetCoveredDeviceCount())
	require.Zero(t, f.hold(`"labels": {"well": "W07"}, "allow_empty": true`).GetCoveredDeviceCount())

	f.hold(`"device_ids": ["new"], "allow_empty": true, "command_type": "PUMP_STOP"`)
	require.Equal(t, "new", f.one(0).GetDeviceId())
}
