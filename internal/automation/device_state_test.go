package automation_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const startForAnHour = `"command_type": "PUMP_START", "command_payload": {"duration_sec": 3600}`

func openValve(valve int) string {
	return fmt.Sprintf(`"command_type": "VALVE_OPEN", "command_payload": {"valve": %d, "duration_sec": 7200}`, valve)
}

func closeValve(valve int) string {
	return fmt.Sprintf(`"command_type": "VALVE_CLOSE", "command_payload": {"valve": %d}`, valve)
}

func (f *fixture) device(id string) *automationv1.Device {
	f.t.Helper()

	found, err := f.Device.GetDevice(f.t.Context(), &automationv1.GetDeviceRequest{Id: id})
	require.NoError(f.t, err)

	return found.GetDevice()
}

// setDevice sets one field of a device, and registers it if need be.
func (f *fixture) setDevice(id, field, path string) {
	f.t.Helper()

	if _, err := f.Device.CreateDevice(f.t.Context(), &automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: id}}); err != nil {
		require.Equal(f.t, connect.CodeAlreadyExists, connect.CodeOf(err))
	}

	device := parse(f.t, &automationv1.Device{}, field)
	device.Id = id

	_, err := f.Device.UpdateDevice(f.t.Context(),
		&automationv1.UpdateDeviceRequest{Device: device, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{path}}})
	require.NoError(f.t, err)
}

// carryOut sends a command, and acknowledges it.
func (f *fixture) carryOut(fields ...string) {
	f.t.Helper()
	f.send(fields...)
	f.ack(f.one(0))
}

// brief is a command's type, and its valve if it has one.
func brief(commandType string, payload map[string]any) string {
	if valve, has := payload["valve"]; has {
		return fmt.Sprint(commandType, " ", valve)
	}

	return commandType
}

func briefCommand(command *automationv1.Command) string {
	return brief(command.GetCommandType(), command.GetCommandPayload().AsMap())
}

// requireOn checks the activities of "pump". One that is not confirmed ends with a question mark.
func (f *fixture) requireOn(want ...string) {
	f.t.Helper()

	require.ElementsMatch(f.t, want, list.Map(f.device("pump").GetActivities(), func(activity *automationv1.Activity) string {
		return brief(activity.GetCommandType(), activity.GetCommandPayload().AsMap()) + map[bool]string{false: "?"}[activity.GetConfirmed()]
	}))
}

func TestAnActivityLastsFromSendingUntilItsDurationHasPassed(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.requireOn()
	require.Nil(t, f.device("pump").GetLastSeenAt())

	command := f.one(time.Minute)
	f.requireOn("PUMP_START?")

	f.none(time.Second)
	f.ack(command)
	f.requireOn("PUMP_START")
	require.Equal(t, six.Add(time.Second), f.device("pump").GetLastSeenAt().AsTime())

	f.none(2*time.Minute - time.Microsecond)
	f.requireOn("PUMP_START")
	f.none(time.Microsecond)
	f.requireOn()
}

func TestEachValveIsAnActivityThatItsOwnStopEnds(t *testing.T) {
	f := newFixture(t)

	for _, command := range []string{startForAnHour, openValve(1), openValve(2), openValve(2), restart} {
		f.carryOut(command)
	}

	f.requireOn("PUMP_START", "VALVE_OPEN 1", "VALVE_OPEN 2")

	f.send(closeValve(2), `"retry": {}`)
	f.fail(f.one(0))
	f.requireOn("PUMP_START", "VALVE_OPEN 1", "VALVE_OPEN 2")

	f.carryOut(closeValve(2))
	f.carryOut(stop)
	f.requireOn("VALVE_OPEN 1")
}

func TestAnUnansweredStartCountsAsOnUntilMoreIsKnown(t *testing.T) {
	f := newFixture(t)

	f.send(startForAnHour, `"retry": {}`)
	f.fail(f.one(0))
	f.requireOn()

	seen := f.device("pump").GetLastSeenAt().AsTime()

	f.send(startForAnHour, `"retry": {}`)
	unanswered := f.one(0)
	f.none(time.Second)
	f.report(unanswered, &automationv1.CommandError{Code: "ACK_TIMEOUT"})
	f.requireOn("PUMP_START?")
	require.Equal(t, seen, f.device("pump").GetLastSeenAt().AsTime(), "the gateway has not heard from it")

	f.fail(unanswered)
	f.requireOn()

	// It can have been carried out at any time until it expired.
	f.send(startForAnHour, `"retry": {}`)
	f.one(0)
	f.none(time.Hour + time.Minute - time.Microsecond)
	f.requireOn("PUMP_START?")
	f.none(time.Microsecond)
	f.requireOn()
}

func TestASecondStartNeverShortensWhatIsOn(t *testing.T) {
	f := newFixture(t)
	f.carryOut(startForAnHour)
	f.carryOut(start)

	f.send(start, `"retry": {}`)
	unanswered := f.one(0)
	f.none(time.Minute)
	f.fail(unanswered)

	f.none(50 * time.Minute)
	require.Len(t, f.device("pump").GetActivities(), 1)
}

func TestLateAnswersDoNotHideARunningPump(t *testing.T) {
	f := newFixture(t)

	f.send(stop, `"retry": {}`)
	oldStop := f.one(0)
	f.none(time.Minute)
	f.carryOut(startForAnHour)
	f.ack(oldStop)
	f.requireOn("PUMP_START")

	f.send(openValve(1), `"retry": {}`)
	oldOpen := f.one(0)
	f.none(time.Minute)
	f.carryOut(closeValve(1))
	f.ack(oldOpen)
	f.requireOn("PUMP_START", "VALVE_OPEN 1?")
}

func TestANewAddressKeepsTheJobsAndTheHistory(t *testing.T) {
	f := newFixture(t)
	job := f.create(everyMinute)
	f.fail(f.one(time.Minute))

	f.setDevice("pump", `"address": "eui-70b3d57ed0001"`, "address")

	retry := f.one(time.Minute)
	require.Equal(t, []any{"pump", "eui-70b3d57ed0001", int32(2)}, []any{retry.GetDeviceId(), retry.GetAddress(), retry.GetAttempt()})

	f.ack(retry)
	require.Equal(t, "eui-70b3d57ed0001", f.endings(retry.GetRunId())[0].GetAddress())
	require.Equal(t, "eui-70b3d57ed0001", f.one(0).GetAddress())
	f.requireStates(job, "acked", "sent")

	_, err := f.Automation.CreateJob(t.Context(), &automationv1.CreateJobRequest{Job: jobWith(t, `"device_id": "eui-70b3d57ed0001"`)})
	requireAPIError(t, err, connect.CodeAlreadyExists, "job.device_id")
	require.ErrorContains(t, err, "address of device pump")
}

func TestARetiredDeviceGetsNoCommands(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	busy, waiting := f.occupy(), f.send(stop)

	f.setDevice("pump", `"retired": true`, "retired")
	f.requireState(waiting.GetId(), "RETIRED")
	require.Equal(t, "RETIRED", state(f.send(stop)))
	require.Zero(t, f.hold(emergency+`, "until": "2027-03-01T05:59:30Z"`).GetCommandedDeviceCount())

	f.fail(busy)
	f.none(time.Hour)
	f.requireState(busy.GetRunId(), "RETIRED")
	f.requireStates(job, "RETIRED")

	saysRetired := func() []any {
		found, err := f.Automation.GetJob(t.Context(), &automationv1.GetJobRequest{Id: job.GetId()})
		require.NoError(t, err)

		listed, err := f.Automation.ListJobs(t.Context(), &automationv1.ListJobsRequest{})
		require.NoError(t, err)

		return []any{found.GetDeviceRetired(), listed.GetRetiredDeviceIds()}
	}

	require.Equal(t, []any{true, []string{"pump"}}, saysRetired())

	f.setDevice("pump", `"retired": false`, "retired")
	require.Equal(t, []any{false, []string(nil)}, saysRetired())
	f.one(day - time.Hour + time.Minute)
}

func TestATypeOfOnesOwnMayHaveAnActivity(t *testing.T) {
	f := newFixture(t)

	source := func(options, fields string) string {
		return `syntax = "proto3"; import "buf/validate/validate.proto"; import "dakik/command/v1/options.proto";
			message Command { option (dakik.command.v1.command_type) = {` + options + `}; ` + fields + ` }`
	}

	const (
		off = `name: "FAN_OFF" safe: true`
		on  = `name: "FAN_ON" match_field: "fan" activity: {ended_by: "FAN_OFF" ends_after: ["VALVE_OPEN"]}`
		fan = `string fan = 1;`
	)

	require.ErrorContains(t, f.put(source(on, fan)), "put that one first")
	require.NoError(t, f.put(source(off, fan)))
	require.NoError(t, f.put(source(on, fan)))

	for bad, want := range map[string]string{
		source(`name: "FAN_OFF"`, fan):                                                             "must therefore be safe",
		source(off, `int32 fan = 1;`):                                                              "a field fan of the same kind",
		source(off, fan+`string why = 2 [(buf.validate.field).required = true];`):                  "requires why",
		source(`name: "FAN_ON" safe: true activity: {ended_by: "FAN_OFF"}`, fan):                   "a safe type cannot have an activity",
		source(`name: "FAN_ON" activity: {ended_by: "FAN_OFF" duration_field: "fan"}`, fan):        "must name a whole-number field",
		source(`name: "FAN_ON" activity: {ended_by: "FAN_OFF" ends_after: ["RESTART"]}`, fan):      "not a command type with an activity",
		source(`name: "FAN_ON" activity: {ended_by: "PUMP_STOP" ends_after: ["VALVE_OPEN"]}`, fan): "goes round in a circle",
	} {
		err := f.put(bad)
		requireAPIError(t, err, connect.CodeInvalidArgument, "source")
		require.ErrorContains(t, err, want)
	}

	f.carryOut(`"command_type": "FAN_ON", "command_payload": {"fan": "north"}`)
	f.none(400 * day)
	f.requireOn("FAN_ON")
	f.carryOut(openValve(1))

	f.hold(`"all": true, "stop": true`)
	f.ack(f.one(time.Second))

	last := f.one(0)
	require.Equal(t, []any{"FAN_OFF", map[string]any{"fan": "north"}}, []any{last.GetCommandType(), last.GetCommandPayload().AsMap()})
	f.ack(last)
	f.requireOn()
}
