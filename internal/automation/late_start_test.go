package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// stopUnanswered sends a start that gets no answer and expires at six, and returns it with a stop that has been confirmed.
func (f *fixture) stopUnanswered(start string) (*automationv1.Command, *automationv1.CreateHoldResponse) {
	f.t.Helper()
	f.send(start)

	unanswered, created := f.one(0), f.hold(`"all": true, "stop": true`)
	f.ack(f.one(5 * time.Second))
	f.requireProgress(created, 1, 0, 0)

	return unanswered, created
}

// obey acknowledges whatever comes after each of the waits, and returns it.
func (f *fixture) obey(waits ...time.Duration) (got []string) {
	for _, wait := range waits {
		for commands := f.advance(wait); len(commands) > 0; commands = f.advance(0) {
			for _, command := range commands {
				got = append(got, briefCommand(command))
				f.ack(command)
			}
		}
	}

	return got
}

func TestAStartThatMayHaveOvertakenItsStopIsStoppedAgainWhenItExpires(t *testing.T) {
	for start, want := range map[string]string{startForAnHour: "PUMP_STOP", openValve(3): "VALVE_CLOSE 3"} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			f.send(start)
			f.one(0)

			created := f.hold(`"all": true, "stop": true`)
			first := f.one(5 * time.Second)
			f.ack(first)
			f.requireProgress(created, 1, 0, 0)

			f.none(55*time.Second - time.Microsecond)

			again := append(f.advance(time.Microsecond), f.advance(time.Second)...)
			require.Equal(t, []string{want}, list.Map(again, briefCommand))
			require.NotEqual(t, first.GetIdempotencyKey(), again[0].GetIdempotencyKey())
			f.requireProgress(created, 0, 1, 0)

			f.ack(again[0])
			f.none(time.Hour)
			f.requireProgress(created, 1, 0, 0)
			f.requireOn()
		})
	}
}

func TestAStartThatIsRefusedLateIsNotStoppedAgain(t *testing.T) {
	f := newFixture(t)
	f.send(startForAnHour)
	unanswered := f.one(0)

	f.hold(emergency)
	f.ack(f.one(5 * time.Second))
	f.fail(unanswered)

	f.none(time.Minute)
	f.requireOn()
}

func TestAStartThatAGatewayGaveUpOnIsStoppedAgainWhenItExpires(t *testing.T) {
	for name, permanent := range map[string]bool{"for good": true, "until its retry": false} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.send(startForAnHour)
			f.report(f.one(0), &automationv1.CommandError{Code: "ACK_TIMEOUT", Permanent: permanent})

			f.hold(emergency)
			f.ack(f.one(0))
			f.none(time.Minute - time.Microsecond)
			require.Equal(t, "PUMP_STOP", f.one(time.Microsecond).GetCommandType())
		})
	}
}

func TestAnAcknowledgedStopIsFinalWhereNoHoldHasFollowedTheStart(t *testing.T) {
	f := newFixture(t)
	f.create(atNoon)

	earlier := f.hold(emergency)
	f.ack(f.one(0))
	require.NoError(t, f.release(earlier))

	f.send(startForAnHour)
	f.report(f.one(time.Second), &automationv1.CommandError{Code: "ACK_TIMEOUT", Permanent: true})
	f.carryOut(stop)

	f.none(time.Minute)
	f.requireOn()
}

func TestAStartThatMayHaveOvertakenAReleasedStopIsStoppedUnlessAnotherHasFollowed(t *testing.T) {
	for name, test := range map[string]struct {
		since   func(*fixture)
		stopped bool
	}{
		"nothing":                 {func(*fixture) {}, true},
		"another start":           {func(f *fixture) { f.carryOut(startForAnHour) }, false},
		"another start in flight": {func(f *fixture) { f.send(startForAnHour, `"ack_timeout": "90s"`); f.one(0) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			_, created := f.stopUnanswered(startForAnHour)
			require.NoError(t, f.release(created))

			test.since(f)

			if test.stopped {
				f.ack(f.one(time.Minute))
				f.requireOn()
			} else {
				f.none(time.Minute)
			}

			f.requireProgress(created, 1, 0, 0)
		})
	}
}

func TestALateSuccessAfterTheReleaseIsStoppedAtOnce(t *testing.T) {
	f := newFixture(t)
	unanswered, created := f.stopUnanswered(startForAnHour)
	require.NoError(t, f.release(created))

	f.ack(unanswered)
	require.Equal(t, []string{"PUMP_STOP"}, f.obey(0))
	f.none(time.Minute)
}

func TestTheStopAfterAnExpiryUndoesNoNewWatering(t *testing.T) {
	for start, want := range map[string]string{startForAnHour: "PUMP_START", openValve(3): "VALVE_OPEN 3"} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			_, created := f.stopUnanswered(start)
			require.NoError(t, f.release(created))

			f.create(start)
			f.obey(55*time.Second, time.Second, time.Minute)
			f.requireOn(want)
		})
	}
}

func TestARainHoldKeepsNoReleasedStopFromFollowingAnExpiry(t *testing.T) {
	f := newFixture(t)
	f.create(`"labels": {"crop": "peach"}`, atNoon)

	_, created := f.stopUnanswered(startForAnHour)
	require.NoError(t, f.release(created))

	f.hold(`"labels": {"crop": "peach"}`)
	require.Equal(t, []string{"PUMP_STOP"}, f.obey(time.Minute))
}

func TestTheStopAfterAnExpiryWaitsWhileItsDeviceIsRetired(t *testing.T) {
	f := newFixture(t)
	_, created := f.stopUnanswered(startForAnHour)

	f.setDevice("pump", `"retired": true`, "retired")
	f.none(time.Minute)
	f.requireProgress(created, 0, 1, 0)
}
