package cli

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/exit"
)

const stopPump = "run send --device pump-1 --command PUMP_STOP"

func TestSend(t *testing.T) {
	s := newShell(t)

	const line = `run send --device pump-1 --command VALVE_CLOSE --payload {"valve":0} --priority 3 --label zone=north
		--retry-delays 5s --ack-timeout 9s --max-lateness 1d --request-id first`

	s.mustRun(line, "--dry-run", "--wait")
	require.Empty(t, s.runs())

	s.mustRun(line)
	s.mustRun(line)
	require.Len(t, s.runs(), 1)
	requireFields(t, `{"device_id": "pump-1", "command_type": "VALVE_CLOSE", "command_payload": {"valve": 0}, "priority": 3,
		"labels": {"zone": "north"}, "retry": {"delays": ["5s"]}, "ack_timeout": "9s", "max_lateness": "86400s"}`, s.job(1))
}

func TestTriggerWaitsForTheAnswer(t *testing.T) {
	s := newShell(t)
	s.mustRun(plainJob)

	command := s.start("job trigger 1 --wait --json")
	command.await(command.stderr, "about to be sent")
	s.Dispatch()
	s.reportResult(1, nil)

	require.NoError(t, <-command.done)
	requireFields(t, `{"job_id": "1", "origin": "TRIGGER_TYPE_MANUAL", "status": "RUN_STATUS_ACKED"}`,
		decode(t, <-command.stdout, &automationv1.TriggerJobResponse{}).GetRun())
}

func TestWaitFailsUnlessTheDeviceAcked(t *testing.T) {
	for wantErr, end := range map[string]func(*shell, *background){
		`run 1 failed: JAMMED: stuck\nfast`: func(s *shell, _ *background) {
			s.reportResult(1, &automationv1.CommandError{Code: "JAMMED", Message: "stuck\nfast"})
		},
		"run 1: OUTCOME UNKNOWN":         func(s *shell, _ *background) { s.Advance(2 * time.Minute) },
		"stopped waiting; run 1 goes on": func(_ *shell, command *background) { command.interrupt() },
	} {
		t.Run(wantErr, func(t *testing.T) {
			s := newShell(t)

			command := s.start(stopPump, "--wait", "--no-retry")
			command.await(command.stderr, "about to be sent")
			s.Dispatch()
			end(s, command)

			err := <-command.done
			require.ErrorContains(t, err, wantErr)
			require.Equal(t, strings.Contains(wantErr, "failed"), exit.Status(err) == 1)
		})
	}
}

func TestWaitOutlastsAnOutage(t *testing.T) {
	s := newShell(t)
	address, down := s.startProxyWithOutage()

	command := s.start(stopPump, "--wait", "--url", address)
	command.await(command.stderr, "about to be sent")
	down.Store(true)
	command.await(command.stderr, "lost touch")
	s.Dispatch()
	s.reportResult(1, nil)
	down.Store(false)

	require.NoError(t, <-command.done)
}

func TestARunThatIsHeldFailsAtOnce(t *testing.T) {
	s := newShell(t)
	s.mustRun("hold create --all --reason rain")

	require.ErrorContains(t, s.run("run send --device pump-1 --command RESTART").err, "ON_HOLD")
}

func TestGetSaysWhyARunWaits(t *testing.T) {
	s := newShell(t)
	s.mustRun(stopPump)
	s.Dispatch()
	s.mustRun("run send --device pump-1 --command RESTART")

	require.Contains(t, s.mustRun("run get 2").stdout, "the device is busy with run 1")

	s.reportResult(1, &automationv1.CommandError{Code: "JAMMED", Message: "stuck"})

	shown := s.mustRun("run get 1").stdout
	require.Regexp(t, `Waiting: +retry at 2027-`, shown)
	require.Regexp(t, `(?m)^1 .* failed +JAMMED: stuck$`, shown)
}

func TestAnUnknownOutcomeStandsOut(t *testing.T) {
	s := newShell(t)
	s.mustRun(stopPump, "--no-retry")
	s.Dispatch()
	s.Advance(2 * time.Minute)

	require.Contains(t, s.mustRun("run list").stdout, "OUTCOME UNKNOWN")
	require.Contains(t, s.mustRun("run get 1").stdout, "OUTCOME UNKNOWN")

	command := s.start("run watch --cursor 0")
	command.await(command.stdout, "OUTCOME UNKNOWN")

	s.reportResult(1, nil)
	require.Regexp(t, `timed-out .*late result at .*: succeeded`, s.mustRun("run get 1").stdout)
}

func TestCancelAndListRuns(t *testing.T) {
	s := newShell(t)
	s.mustRun(stopPump)
	s.Dispatch()
	s.mustRun("run send --device pump-2 --command RESTART")

	require.Contains(t, s.mustRun("run cancel 1").stderr, "may still act")
	require.Empty(t, s.mustRun("run cancel 2").stderr)
	require.Equal(t, "CANCELLED", s.runs()[0].GetErrorCode())
	require.True(t, s.runs()[1].GetStopping())

	for flags, expected := range map[string][]string{"": {"2", "1"}, "--job 1": {"1"}, "--device pump-2": {"2"}, "--status sent": {"1"}} {
		require.Equal(t, expected, firstColumn(s.mustRun("run list "+flags).stdout), flags)
	}

	require.Contains(t, s.mustRun("run list --timezone Asia/Kolkata").stdout, "+05:30")

	s.requireError("ended", "run cancel 2")
	s.requireError("queued, sent, acked, failed", "run list --status done")
}

func TestWatchPrintsAnEventALine(t *testing.T) {
	s := newShell(t)

	command := s.start("run watch --json --device pump-1")
	command.await(command.stderr, "Watching")

	s.mustRun("run send --device pump-2 --command RESTART")
	s.Dispatch()
	s.mustRun(stopPump)
	s.Dispatch()
	s.reportResult(2, nil)

	sent := <-command.stdout
	require.Equal(t, 1, strings.Count(sent, "\n"))
	require.EqualValues(t, 2, decode(t, sent, &automationv1.Event{}).GetCommandRequested().GetCommand().GetRunId())
	require.EqualValues(t, 2, decode(t, <-command.stdout, &automationv1.Event{}).GetJobCompleted().GetId())

	command.interrupt()
	require.NoError(t, <-command.done)
	command.await(command.stderr, "--cursor 3")

	s.requireError("cursor", "run watch --cursor 99")
}

func TestWatchResumesOnAnotherReplica(t *testing.T) {
	s := newShell(t)
	other := s.StartReplica().Replica.Handler(t.Context())

	var streams atomic.Int32

	address := s.startProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if streams.Add(1) > 1 {
			server = other
		}

		server.ServeHTTP(w, r)
	})

	command := s.start("run watch --url", address)
	s.mustRun(stopPump)
	command.await(command.stderr, "Watching")
	s.Dispatch()
	require.Contains(t, <-command.stdout, "sent")

	s.StopServing()
	command.await(command.stderr, "Lost touch")
	s.reportResult(1, nil)
	require.Contains(t, <-command.stdout, "acked")
}
