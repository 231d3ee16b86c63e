package automation_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// emergency is the hold of the panel's button.
const emergency = `"all": true, "stop": true, "command_type": "PUMP_STOP"`

func (f *fixture) requireProgress(created *automationv1.CreateHoldResponse, confirmed, pending, failed int32) {
	f.t.Helper()

	found, err := f.Automation.GetHold(f.t.Context(), &automationv1.GetHoldRequest{Id: created.GetHold().GetId()})
	require.NoError(f.t, err)

	progress := found.GetProgress()
	require.Equal(f.t, []int32{confirmed, pending, failed}, []int32{progress.GetConfirmed(), progress.GetPending(), progress.GetFailed()})
}

func (f *fixture) unconfirmed(created *automationv1.CreateHoldResponse) (devices []*automationv1.UnconfirmedDevice) {
	f.t.Helper()

	for request := (&automationv1.ListUnconfirmedDevicesRequest{HoldId: created.GetHold().GetId(), PageSize: 1000}); ; {
		listed, err := f.Automation.ListUnconfirmedDevices(f.t.Context(), request)
		require.NoError(f.t, err)

		devices = append(devices, listed.GetDevices()...)

		if request.PageToken = listed.GetNextPageToken(); request.GetPageToken() == "" {
			return devices
		}
	}
}

func TestAStopIsRepeatedUntilADeviceThatWasAwayAcknowledgesIt(t *testing.T) {
	f := newFixture(t)
	f.carryOut(startForAnHour)

	created := f.hold(emergency)
	first := f.one(0)
	require.True(t, first.GetSafe())

	for range 40 {
		f.none(time.Minute - time.Microsecond)
		require.Equal(t, first.GetIdempotencyKey(), f.one(time.Microsecond).GetIdempotencyKey())
	}

	f.requireProgress(created, 0, 1, 0)

	run := f.unconfirmed(created)[0].GetRuns()[0]
	require.Len(t, run.GetAttempts(), 11, "the latest ten, and the one in flight")
	require.EqualValues(t, 31, run.GetAttempts()[0].GetAttempt())

	f.Clock.Advance(30 * time.Second)

	latest := f.receive(f.connect("pump"), 1)[0]
	require.EqualValues(t, 41, latest.GetAttempt())

	f.ack(latest)
	f.none(time.Hour)
	f.requireProgress(created, 1, 0, 0)
	f.requireOn()
	require.Empty(t, f.unconfirmed(created))
}

func TestTheSuccessOfAnAttemptThatIsNoLongerOnRecordCounts(t *testing.T) {
	f := newFixture(t)
	f.create(atNoon)

	created, first := f.hold(emergency+`, "ack_timeout": "2s"`), f.one(0)
	for range 15 {
		f.one(2 * time.Second)
	}

	require.Equal(t, automationv1.ResultEffect_RESULT_EFFECT_REPEATED, f.fail(first))
	require.Equal(t, automationv1.ResultEffect_RESULT_EFFECT_APPLIED, f.ack(first))
	f.none(2 * time.Second)
	f.requireProgress(created, 1, 0, 0)
}

func TestOnlyAPermanentRefusalEndsAStop(t *testing.T) {
	f := newFixture(t)
	f.create(atNoon)

	created := f.hold(emergency + `, "ack_timeout": "1800s"`)

	f.fail(f.one(0))
	f.none(14 * time.Second)
	f.report(f.one(time.Second), &automationv1.CommandError{Code: "ACK_TIMEOUT", Permanent: true})
	f.none(0)
	f.report(f.one(15*time.Second), &automationv1.CommandError{Code: "LOCKED_OUT", Permanent: true})

	f.none(time.Hour)
	f.requireProgress(created, 0, 0, 1)

	device := f.unconfirmed(created)[0]
	require.Equal(t, []any{"pump", true, "LOCKED_OUT"}, []any{device.GetDeviceId(), device.GetFailed(), device.GetRuns()[0].GetErrorCode()})

	f.Clock.Advance(100 * day)
	require.NoError(t, f.Replica.Purge(t.Context()))
	f.requireProgress(created, 0, 0, 1)
}

func TestAStopIsNotRepeatedOnceItsHoldHasEnded(t *testing.T) {
	for name, until := range map[string]string{"released": ``, "run out": `, "until": "2027-03-01T06:00:30Z"`} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.create(atNoon)

			created := f.hold(emergency + until)
			f.one(0)
			last := f.one(time.Minute)

			if until == "" {
				require.NoError(t, f.release(created))
			}

			f.none(time.Minute)
			f.requireState(last.GetRunId(), "ACK_TIMEOUT")
			f.requireProgress(created, 0, 0, 1)
		})
	}
}

func TestAStopByLabelHoldsADirectStartAndIsNotSuperseded(t *testing.T) {
	f := newFixture(t)
	f.create(`"labels": {"well": "w07"}`, atNoon)

	f.hold(`"labels": {"well": "w07"}, "command_type": "PUMP_STOP"`)
	f.fail(f.one(0))

	held := f.send(start)
	require.Equal(t, []any{"ON_HOLD", int64(1)}, []any{state(held), held.GetHoldId()})
	require.Equal(t, "PUMP_STOP", f.one(time.Minute).GetCommandType())
}

func TestAStopWaitsFiveSecondsForAnUnansweredStart(t *testing.T) {
	f := newFixture(t)
	f.send(startForAnHour, `"ack_timeout": "1800s"`)
	unanswered := f.one(0)

	f.none(2 * time.Second)
	created := f.hold(emergency)
	f.none(3*time.Second - time.Microsecond)

	first := f.one(time.Microsecond)
	require.Equal(t, "PUMP_STOP", first.GetCommandType())
	require.Equal(t, []any{"ON_HOLD", true}, []any{state(f.run(unanswered.GetRunId())), f.run(unanswered.GetRunId()).GetOutcomeUnknown()})

	f.ack(first)
	f.requireProgress(created, 1, 0, 0)

	// The start arrives after all, so the pump may be on again.
	f.ack(unanswered)
	f.requireProgress(created, 0, 1, 0)
	f.requireOn("PUMP_START?")

	again := f.one(0)
	require.Equal(t, "PUMP_STOP", again.GetCommandType())
	require.NotEqual(t, first.GetIdempotencyKey(), again.GetIdempotencyKey(), "or the device would only repeat its answer")

	f.ack(again)
	f.ack(unanswered)
	f.none(time.Hour)
	f.requireProgress(created, 1, 0, 0)
	f.requireOn()
}

func TestAStopWaitsAtMostAMinuteForASafeAttempt(t *testing.T) {
	for _, timeout := range []string{"60s", "1800s"} {
		t.Run(timeout, func(t *testing.T) {
			f := newFixture(t)
			f.send(closeValve(1), `"ack_timeout": "`+timeout+`"`)
			f.one(0)

			f.hold(emergency + `, "ack_timeout": "2s"`)
			f.none(time.Minute - time.Microsecond)
			require.Equal(t, "PUMP_STOP", f.one(time.Microsecond).GetCommandType())
		})
	}
}

func TestAHoldsCloseWaitsOutASlowPumpStop(t *testing.T) {
	f := newFixture(t)
	f.carryOut(startForAnHour)
	f.send(stop, `"ack_timeout": "1800s"`)
	f.one(0)

	f.hold(`"all": true, ` + closeValve(1))
	f.none(29 * time.Minute)
}

func TestAnEmergencyStopClosesValvesOnlyOnceThePumpIsOff(t *testing.T) {
	f := newFixture(t)

	for _, command := range []string{openValve(1), openValve(2), startForAnHour} {
		f.carryOut(command)
	}

	f.carryOut(`"device_id": "field"`, openValve(7))
	f.carryOut(`"device_id": "idle"`, restart)

	created := f.hold(`"all": true, "stop": true`)
	require.EqualValues(t, 3, created.GetCommandedDeviceCount())
	f.requireProgress(created, 1, 2, 0)

	pumpStop := f.one(0)
	require.Equal(t, "PUMP_STOP", briefCommand(pumpStop))

	elsewhere := f.one(time.Second)
	require.Equal(t, "VALVE_CLOSE 7", briefCommand(elsewhere))
	f.ack(elsewhere)

	f.fail(pumpStop)
	f.none(10 * time.Second)
	require.Equal(t, automationv1.WaitReason_WAIT_REASON_ACTIVITY, f.unconfirmed(created)[0].GetRuns()[1].GetWaitReason())

	for _, want := range []string{"PUMP_STOP", "VALVE_CLOSE 1", "VALVE_CLOSE 2"} {
		command := f.one(5 * time.Second)
		require.Equal(t, want, briefCommand(command))
		f.ack(command)
	}

	f.requireProgress(created, 3, 0, 0)
	f.requireOn()
}

func TestValvesCloseWhenAPumpThatWillNotStopHasRunOut(t *testing.T) {
	f := newFixture(t)
	f.carryOut(openValve(1))
	f.carryOut(startForAnHour)

	created := f.hold(emergency)
	f.report(f.one(0), &automationv1.CommandError{Code: "LOCKED_OUT", Permanent: true})
	f.requireProgress(created, 0, 0, 1)

	f.none(time.Hour - time.Microsecond)
	require.Equal(t, "VALVE_CLOSE 1", briefCommand(f.one(time.Microsecond)))
}

func TestAQuickReleaseLeavesNoValveOpen(t *testing.T) {
	f := newFixture(t)
	f.carryOut(openValve(1))
	f.carryOut(startForAnHour)

	require.NoError(t, f.release(f.hold(emergency)))

	f.ack(f.one(0))
	f.ack(f.one(time.Second))
	f.requireOn()
}

func TestAStopThatIsIgnoredKeepsNoValveOpen(t *testing.T) {
	f := newFixture(t)
	f.carryOut(openValve(1))

	f.hold(emergency)
	f.one(0)
	f.send(closeValve(2))

	var got []string

	for range 4 {
		command := f.one(time.Minute)
		if got = append(got, briefCommand(command)); command.GetCommandType() == "VALVE_CLOSE" {
			f.ack(command)
		}
	}

	require.Equal(t, []string{"VALVE_CLOSE 2", "VALVE_CLOSE 1", "PUMP_STOP", "PUMP_STOP"}, got)
}

func TestNoOtherCloseGoesWhileAStoppedPumpIsOn(t *testing.T) {
	f := newFixture(t)
	f.carryOut(startForAnHour)
	scheduled := f.create(closeValve(1))

	f.send(closeValve(2), `"retry": {"delays": ["30s"]}`)
	f.fail(f.one(0))

	f.hold(emergency)
	f.one(0)

	for range 3 {
		require.Equal(t, "PUMP_STOP", briefCommand(f.one(time.Minute)))
	}

	require.Equal(t, automationv1.WaitReason_WAIT_REASON_ACTIVITY, f.runs(scheduled)[0].GetWaitReason())

	f.send(closeValve(3), `"priority": -1`)

	for _, want := range []string{"VALVE_CLOSE 3", "PUMP_STOP", "VALVE_CLOSE 2", "VALVE_CLOSE 1"} {
		command := f.one(time.Minute)
		require.Equal(t, want, briefCommand(command))
		f.ack(command)
	}
}

func TestACloseThatWaitedForAPumpGoesSoonAfterTheRelease(t *testing.T) {
	f := newFixture(t)
	f.carryOut(openValve(9))
	f.carryOut(startForAnHour)

	created := f.hold(emergency)
	f.report(f.one(0), &automationv1.CommandError{Code: "LOCKED_OUT", Permanent: true})
	f.send(closeValve(1))
	f.hold(`"all": true, ` + closeValve(2))
	f.none(0)
	f.none(10 * time.Minute)

	require.NoError(t, f.release(created))

	for _, want := range []string{"VALVE_CLOSE 2", "VALVE_CLOSE 1"} {
		command := f.one(30 * time.Second)
		require.Equal(t, want, briefCommand(command))
		f.ack(command)
	}

	f.none(time.Minute)
	f.requireOn("PUMP_START", "VALVE_OPEN 9")
}

func TestValvesWaitForAPumpThatRefusesToStopWhoeverStartedIt(t *testing.T) {
	f := newFixture(t)
	f.carryOut(openValve(1))

	f.hold(emergency)
	f.fail(f.one(0))
	f.none(14 * time.Second)

	for range 5 {
		again := f.one(15 * time.Second)
		require.Equal(t, "PUMP_STOP", briefCommand(again))
		f.fail(again)
		f.none(0)
	}

	f.ack(f.one(15 * time.Second))
	require.Equal(t, "VALVE_CLOSE 1", briefCommand(f.one(0)))
}

func TestAStopGivesUpNoMoreThanOneOfItsOwnTimeoutsToAnotherRun(t *testing.T) {
	f := newFixture(t)
	f.create(stop, `"ack_timeout": "1800s"`)

	f.hold(emergency)
	first := f.one(0)
	require.NotEqual(t, first.GetRunId(), f.one(time.Minute).GetRunId())
	require.Equal(t, first.GetRunId(), f.one(time.Minute).GetRunId())

	f.hold(`"all": true, "command_type": "PUMP_STOP", "ack_timeout": "1800s"`)

	var runs []int64
	for range 4 {
		runs = append(runs, f.one(time.Minute).GetRunId())
	}

	require.Contains(t, runs, first.GetRunId(), "nor to another hold's")
}

func TestADeviceThatIsPutBackInServiceGetsItsStop(t *testing.T) {
	for _, retired := range []string{"before the hold", "before it had confirmed"} {
		t.Run(retired, func(t *testing.T) {
			f := newFixture(t)
			f.carryOut(startForAnHour)

			if retired == "before the hold" {
				f.setDevice("pump", `"retired": true`, "retired")
			}

			created := f.hold(emergency)
			inFlight := list.Map(f.advance(0), (*automationv1.Command).GetRunId)
			f.setDevice("pump", `"retired": true`, "retired")

			wanted, err := f.Replica.Automation.WantedAttempts(t.Context(), inFlight)
			require.NoError(t, err)
			require.Empty(t, wanted)
			f.none(5 * time.Minute)

			f.setDevice("pump", `"retired": false`, "retired")
			f.label("pump", `{"well": "w07"}`)
			f.requireProgress(created, 0, 1, 0)
			f.ack(f.one(15 * time.Second))
			f.requireProgress(created, 1, 0, 0)
			f.requireOn()
		})
	}
}

func TestAStreamThatHasFallenBehindGetsNoHeldStart(t *testing.T) {
	f := newFixture(t)
	stalled, resume, received := make(chan struct{}), make(chan struct{}), make(chan string, 2)

	stall := sync.OnceFunc(func() {
		close(stalled)
		<-resume
	})

	var stream sync.WaitGroup
	t.Cleanup(stream.Wait)

	stream.Go(func() {
		ctx := audit.WithActor(t.Context(), audit.Actor{ID: "keys/slow", Name: "slow"})

		_ = f.Replica.Automation.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{}, func(message *automationv1.ReceiveCommandsResponse) error {
			stall()

			for _, command := range commandsIn(t, message) {
				received <- command.GetCommandType()
			}

			return nil
		})
	})

	<-stalled
	f.send(startForAnHour)
	f.one(0)
	f.hold(emergency)
	f.one(10 * time.Second)
	close(resume)

	require.Equal(t, "PUMP_STOP", <-received)
}

func TestADeviceThatComesToHaveTheLabelIsStoppedOnce(t *testing.T) {
	for name, relabel := range map[string]func(*fixture){
		"on itself":    func(f *fixture) { f.label("pump", fmt.Sprintf(`{"well": "w07", "at": "%d"}`, f.Clock.Now().Unix())) },
		"on a new job": func(f *fixture) { f.create(`"labels": {"well": "w07"}`, atNoon) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.carryOut(startForAnHour)

			created := f.hold(`"labels": {"well": "w07"}, "stop": true, "allow_empty": true`)
			f.none(0)

			relabel(f)
			f.requireProgress(created, 0, 1, 0)
			f.ack(f.one(time.Second))
			f.requireOn()

			relabel(f)
			f.none(0)
			f.requireProgress(created, 1, 0, 0)
		})
	}
}

func TestALargeStopCommitsFirstAndNoStartSlipsThrough(t *testing.T) {
	f := newFixture(t)

	const fleet = store.BatchSize + 500

	// Only one of each device's jobs has the label, so nothing but the hold's own list says that the other is covered.
	createMany(t, f.Server, 2*fleet, func(i int) *automationv1.Job {
		return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i/2), []string{`"labels": {"farm": "north"}, ` + atNoon, ``}[i%2])
	})

	f.send(`"device_id": "d2499"`, start)
	inFlight := f.one(0)
	outsider := f.send(`"device_id": "elsewhere"`, start)

	created := f.hold(`"labels": {"farm": "north"}, "stop": true, "command_type": "PUMP_STOP"`)
	require.EqualValues(t, fleet, created.GetCommandedDeviceCount())
	f.requireProgress(created, 0, fleet, 0)
	require.Len(t, f.unconfirmed(created), fleet)

	wanted, err := f.Replica.Automation.WantedAttempts(t.Context(), []int64{inFlight.GetRunId()})
	require.NoError(t, err)
	require.Empty(t, wanted, "a broker must not get the start, though the hold has yet to reach its device")

	f.send(`"device_id": "d2498"`, start)
	urgent := f.send(`"device_id": "urgent"`, stop)
	f.Clock.Advance(time.Minute)

	// One pass each, and then another leader takes over.
	for shard := range int16(automation.Shards) {
		_, err := f.Replica.Automation.Dispatch(t.Context(), shard)
		require.NoError(t, err)
	}

	f.requireState(urgent.GetId(), "sent")
	f.requireProgress(created, 0, fleet, 0)
	f.StartReplica().Dispatch()

	commands := f.advance(0)
	starts := list.Filter(commands, func(command *automationv1.Command) bool { return !command.GetSafe() })
	require.Equal(t, []int64{outsider.GetId()}, list.Map(starts, (*automationv1.Command).GetRunId))
	require.Len(t, list.Distinct(devicesOf(commands)), fleet+2)
	require.Len(t, commands, fleet+2)
}

func TestNoCloseOvertakesALargeStop(t *testing.T) {
	f := newFixture(t)
	createMany(t, f.Server, store.BatchSize, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i), atNoon) })
	f.carryOut(startForAnHour)

	f.hold(emergency)
	f.send(closeValve(1))

	got := list.Filter(f.advance(0), func(command *automationv1.Command) bool { return command.GetDeviceId() == "pump" })
	require.Equal(t, []string{"PUMP_STOP"}, list.Map(got, briefCommand))
}

func TestOneBadDeviceStallsNoLargeStop(t *testing.T) {
	f := newFixture(t)

	const fleet = store.BatchSize + 1

	createMany(t, f.Server, fleet, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i), atNoon) })
	require.NoError(t, f.exec(`UPDATE automation_device_states SET activities = '7' WHERE id = 'd7'`))

	created := f.hold(emergency)

	_, err := f.Replica.Automation.Dispatch(t.Context(), store.ShardOf("d7"))
	for err == nil {
		_, err = f.Replica.Automation.Dispatch(t.Context(), store.ShardOf("d7"))
	}

	require.ErrorContains(t, err, "device d7 is set aside")
	require.Len(t, f.advance(0), fleet-1)
	f.requireProgress(created, 0, fleet, 0)

	require.NoError(t, f.exec(`UPDATE automation_device_states SET activities = NULL`))
	require.Equal(t, "d7", f.one(10*time.Second).GetDeviceId())
}
