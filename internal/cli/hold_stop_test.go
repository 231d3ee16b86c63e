package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/exit"
)

const stopTwoPumps = "hold create --stop --device pump-1 --device pump-2 --allow-empty --reason leak"

var jammed = &automationv1.CommandError{Code: "JAMMED", Message: "stuck", Permanent: true}

// answerAs reports on the device's newest run.
func (s *shell) answerAs(deviceID string, failure *automationv1.CommandError) {
	s.t.Helper()

	runs := s.runs()
	s.reportResult(runs[slices.IndexFunc(runs, func(run *automationv1.Run) bool { return run.GetDeviceId() == deviceID })].GetId(), failure)
}

// printed is the standard output of a command that has ended.
func (b *background) printed() string {
	var text strings.Builder
	for line := range b.stdout {
		text.WriteString(line)
	}

	return text.String()
}

func TestStopSendsPumpStopUnlessAnotherCommandIsNamed(t *testing.T) {
	s := newShell(t)

	require.Contains(t, s.mustRun(stopTwoPumps, "--ack-timeout", "5m").stderr, "dakik hold get 1 --wait")
	requireFields(t, `{"stop": true, "command_type": "PUMP_STOP", "ack_timeout": "300s", "allow_empty": true}`, s.holds()[0])

	s.mustRun(stopTwoPumps, "--command", "VALVE_CLOSE", "--payload", `{"valve": 1}`)
	requireFields(t, `{"stop": true, "command_type": "VALVE_CLOSE", "ack_timeout": "60s"}`, s.holds()[0])
}

func TestAStopsWaitOutlastsAnOutageAndSucceedsWhenAllHaveConfirmed(t *testing.T) {
	s := newShell(t)
	address, down := s.startProxyWithOutage()

	command := s.start(stopTwoPumps, "--wait", "--json", "--url", address)
	command.await(command.stderr, "Hold 1: in force; 0 of 2 confirmed, 2 PENDING")
	s.Dispatch()
	s.answerAs("pump-1", nil)
	command.await(command.stderr, "1 of 2 confirmed, 1 PENDING")

	down.Store(true)
	command.await(command.stderr, "lost touch")
	s.answerAs("pump-2", nil)
	down.Store(false)

	require.NoError(t, <-command.done)
	requireFields(t, `{"confirmed": 2}`, decode(t, command.printed(), &automationv1.GetHoldResponse{}).GetProgress())
}

func TestAStopsWaitNamesWhoHasNotConfirmed(t *testing.T) {
	for name, test := range map[string]struct {
		end              func(*shell, *background)
		wantRow, wantErr string
		wantStatus       int
	}{
		"a refusal": {
			func(s *shell, _ *background) { s.answerAs("pump-2", jammed) },
			`pump-2 +failed +- +20\S+ \S+ +- +PUMP_STOP \(run \d\): JAMMED: stuck`, "NOT CONFIRMED by pump-2; hold 1 stays in force", 1,
		},
		"an interruption": {
			func(_ *shell, command *background) { command.interrupt() },
			`pump-2 +pending +- +never +- +PUMP_STOP \(run \d\): no answer yet to attempt 1`, "stopped waiting; NOT CONFIRMED by pump-2; hold 1 stays in force", 3,
		},
		"a release": {
			func(s *shell, _ *background) {
				require.Contains(s.t, s.mustRun("hold release 1 --force").stderr, "Not every device has confirmed")
			},
			`pump-2 +pending +- +never +- +PUMP_STOP`, "NOT CONFIRMED by pump-2; hold 1 has ended", 3,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			s.mustRun(stopTwoPumps)
			s.Dispatch()
			s.answerAs("pump-1", nil)

			command := s.start("hold get 1 --wait")
			command.await(command.stderr, "1 of 2 confirmed")
			test.end(s, command)

			err := <-command.done
			require.ErrorContains(t, err, test.wantErr)
			require.Equal(t, test.wantStatus, exit.Status(err))
			require.Regexp(t, test.wantRow, command.printed())
		})
	}
}

func TestAStopsWaitNamesAFailureAtOnceAndGoesOnForTheOthers(t *testing.T) {
	s := newShell(t)

	command := s.start(stopTwoPumps, "--wait")
	command.await(command.stderr, "2 PENDING")
	s.Dispatch()
	s.answerAs("pump-2", jammed)
	require.Contains(t, command.await(command.stderr, "pump-2 has FAILED"), "JAMMED: stuck")

	s.answerAs("pump-1", nil)
	require.ErrorContains(t, <-command.done, "NOT CONFIRMED by pump-2;")
}

func TestAStopIsNotReleasedUntilAllHaveConfirmed(t *testing.T) {
	s := newShell(t)
	s.mustRun(stopTwoPumps, "--device", "pump-3")
	s.Dispatch()
	s.answerAs("pump-1", nil)
	s.answerAs("pump-2", jammed)

	err := s.run("hold release 1").err
	require.Error(t, err)
	require.Regexp(t, `2 of 3 devices have not confirmed.*repeat.*dakik hold unconfirmed 1.*--force`, err.Error())
	require.Equal(t, 1, exit.Status(err))
	require.Len(t, s.holds(), 1)

	s.answerAs("pump-3", nil)
	s.requireError("1 of 3 devices have not confirmed", "hold release 1")
}

func TestForceReleasesAStopWithDevicesPending(t *testing.T) {
	s := newShell(t)
	s.mustRun(stopTwoPumps)
	s.Dispatch()

	s.mustRun("hold release 1 --force")
	require.Empty(t, s.holds())
	s.requireError("hold 1 has already ended", "hold release 1")
}

func TestAHoldThatIsNoStopIsReleasedWithDevicesPending(t *testing.T) {
	s := newShell(t)
	s.mustRun("hold create --device pump-1 --allow-empty --reason rain --command PUMP_STOP")
	s.Dispatch()

	require.Contains(t, s.mustRun("hold release 1").stderr, "Not every device has confirmed")
	require.Empty(t, s.holds())
}

func TestInForceNeverHidesAnUnconfirmedStop(t *testing.T) {
	s := newShell(t)

	var devices []string
	for i := range 25 {
		devices = append(devices, fmt.Sprintf("--device=pump-%02d", i))
	}

	s.mustRun("hold create --stop --allow-empty --reason leak", devices...)
	s.Dispatch()
	s.answerAs("pump-00", nil)
	s.answerAs("pump-01", jammed)
	s.Advance(time.Minute)

	require.Regexp(t, `1 +in force +1 of 25 confirmed, 23 PENDING, 1 FAILED`, s.mustRun("hold list").stdout)

	got := s.mustRun("hold get 1")
	require.Regexp(t, `(?s)Progress: +1 of 25 confirmed.*pump-01 +failed.*pump-02 +pending .*no answer yet to attempt 2`, got.stdout)
	require.Contains(t, got.stderr, "dakik hold unconfirmed 1")
	require.Len(t, firstColumn(s.mustRun("hold unconfirmed 1").stdout), 24)

	s.mustRun("hold create --all --reason rain")
	s.requireError("hold 2 sends no command", "hold get 2 --wait")
}

func TestAnUnconfirmedDeviceIsDescribedSoThatSomebodyCanGoThere(t *testing.T) {
	s := newShell(t)
	s.mustRun("device create well --name Kuzey --timezone Europe/Istanbul --location 38.5,27.5")
	s.mustRun(`run send --device well --command PUMP_START --payload {"duration_sec":600}`)
	s.Dispatch()
	s.answerAs("well", nil)
	s.mustRun("hold create --all --stop --reason leak")
	s.Dispatch()

	require.Regexp(t, `well +pending +Kuzey +2027-03-01 08:59:00\+03:00 +PUMP_START +PUMP_STOP`, s.mustRun("hold unconfirmed 1").stdout)

	listed := decode(t, s.mustRun("hold unconfirmed 1 --json").stdout, &automationv1.ListUnconfirmedDevicesResponse{})
	requireFields(t, `{"location": {"latitude": 38.5, "longitude": 27.5}, "hold_ids": ["1"]}`, listed.GetDevices()[0].GetDevice())
}

func TestANewAddressIsRefusedForAnOldControllerThatMayBeOn(t *testing.T) {
	s := newShell(t)
	s.mustRun("device create well --address A1")
	require.Empty(t, s.mustRun("device update well --address A2").stderr)

	s.mustRun("hold create --all --stop --reason leak")
	s.Dispatch()
	s.requireError("has not confirmed hold 1", "device update well --address A3 --dry-run")

	s.answerAs("well", nil)
	require.Empty(t, s.mustRun("device update well --address A3").stderr)

	s.mustRun("hold release 1")
	s.mustRun(`run send --device well --command PUMP_START --payload {"duration_sec":600}`)
	s.Dispatch()
	require.Empty(t, s.mustRun("device update well --address A3 --name Kuzey").stderr)
	s.requireError("it has PUMP_START (unconfirmed) on", "device update well --clear address")
	require.Regexp(t, `Address: +A3\n`, s.mustRun("device get well").stdout)
	require.Regexp(t, `Address: +A4\n`, s.mustRun("device update well --address A4 --force").stdout)
}

func TestADeviceRetiredDuringAStopIsPromisedNoRetry(t *testing.T) {
	s := newShell(t)
	s.mustRun("device create well")
	s.mustRun("hold create --all --stop --reason leak")
	s.Dispatch()
	s.answerAs("well", &automationv1.CommandError{Code: "BUSY"})
	require.Contains(t, s.mustRun("hold get 1").stdout, "retry at")

	s.requireError("has not confirmed hold 1", "device retire well")
	s.mustRun("device retire well --force")

	for _, line := range []string{"hold get 1", "hold unconfirmed 1"} {
		require.Regexp(t, `well +pending .*retired, and gets nothing until it is back in service; PUMP_STOP \(run 1\): BUSY\n`, s.mustRun(line).stdout)
	}
}

func TestARunShowsItsHoldAndThatItWaitsForThePump(t *testing.T) {
	s := newShell(t)

	for _, start := range []string{`VALVE_OPEN --payload {"valve":1,"duration_sec":600}`, `PUMP_START --payload {"duration_sec":600}`} {
		s.mustRun("run send --device well --command " + start)
		s.Dispatch()
		s.answerAs("well", nil)
	}

	s.mustRun("hold create --all --stop --reason leak")
	s.Dispatch()

	require.Regexp(t, `VALVE_CLOSE .* queued +hold 1; waiting for its pump to start or stop`, s.mustRun("run list").stdout)
	require.Regexp(t, `Hold: +1\n`, s.mustRun("run get 3").stdout)
	require.Regexp(t, `Activity: +one for each valve; lasts duration_sec; ended by VALVE_CLOSE; an emergency stop ends it after PUMP_START`,
		s.mustRun("command-type get VALVE_OPEN").stdout)
}
