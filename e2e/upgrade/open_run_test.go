//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// The stored runs did not say whether they are safe, and a user's type says so only in its source.
func safeAndUnsafeRunsInFlight(t *testing.T, d *deployment) check {
	const option = "option (dakik.command.v1.command_type)"

	safe := map[string]bool{"PUMP_STOP": true, "RESTART": false}

	for name, test := range map[string]struct {
		body string
		safe bool
	}{
		"DRAIN": {option + ` = {name: "DRAIN", safe: true};`, true},
		"VENT":  {option + `.name = "VENT"; ` + option + `.safe /* always */ = true;`, true},
		"PARK":  {`string url = 1 [json_name = '//"']; ` + option + ` = {name: 'PARK' safe:t};`, true},
		"FLUSH": {option + ` = {name: "FLUSH", safe: false}; // safe: true` + "\n /* safe: true */ bool safe = 1;", false},
		"PRIME": {option + ` = {name: "PRIME"}; bool a = 1 [json_name = 'safe: true']; bool b = 2 [json_name = "\"safe: true"];`, false},
	} {
		call(t, d.Automation.PutCommandType, &automationv1.PutCommandTypeRequest{
			Source: fmt.Sprintf("syntax = \"proto3\"; import \"dakik/command/v1/options.proto\";\nmessage Own {\n%s\n}", test.body),
		})

		safe[name] = test.safe
	}

	for name := range safe {
		d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: "gets-" + name, CommandType: name, AckTimeout: anHour})
		d.nextCommand(t, "gets-"+name, name)
	}

	return func(t *testing.T) {
		for name, want := range safe {
			command := d.nextCommand(t, "gets-"+name, name)
			require.Equal(t, want, command.GetSafe(), name)
			d.ackCommand(t, command)
		}
	}
}

// The released server would have sent each of these retries.
func retriesOfJobsThatHaveEnded(t *testing.T, d *deployment) check {
	create := func(device, commandType string, window *timestamppb.Timestamp) *automationv1.Job {
		job := monthlyRestart(device)
		job.CommandType, job.ValidFrom, job.ValidTo, job.Retry, job.AckTimeout = commandType, window, window, retryAfter(timerDelay), anHour

		return d.createJob(t, job)
	}
	triggerAndDelete := func(device, commandType string) *automationv1.Command {
		job := create(device, commandType, nil)
		d.triggerJob(t, job)
		command := d.nextCommand(t, device, commandType)
		call(t, d.Automation.DeleteJob, &automationv1.DeleteJobRequest{Id: job.GetId()})

		return command
	}

	soon := timestamppb.New(time.Now().Add(3 * time.Second).Truncate(time.Second))
	create("window-ends", "RESTART", soon)
	create("window-of-stop-ends", "PUMP_STOP", soon)

	pastWindow, stopPastWindow := d.nextCommand(t, "window-ends", "RESTART"), d.nextCommand(t, "window-of-stop-ends", "PUMP_STOP")
	deleted, deletedStop := triggerAndDelete("deleted", "RESTART"), triggerAndDelete("stop-deleted", "PUMP_STOP")
	inFlight := triggerAndDelete("deleted-in-flight", "RESTART")

	d.startTimer()

	for _, command := range []*automationv1.Command{pastWindow, stopPastWindow, deleted, deletedStop} {
		d.reportCommand(t, command, lowPressure)
	}

	return func(t *testing.T) {
		d.reportCommand(t, inFlight, lowPressure)
		require.Equal(t, "CANCELLED", d.waitForRun(t, inFlight.GetRunId(), runFailed).GetErrorCode())

		for _, command := range []*automationv1.Command{deleted, pastWindow} {
			run := d.waitForRun(t, command.GetRunId(), runFailed)
			require.Equal(t, "EXPIRED", run.GetErrorCode())
			require.EqualValues(t, 1, run.GetAttempt())
		}

		d.ackCommand(t, d.nextCommand(t, "window-of-stop-ends", "PUMP_STOP"))
		d.ackCommand(t, d.nextCommand(t, "stop-deleted", "PUMP_STOP"))
	}
}

func retryAfter(delay time.Duration) *automationv1.RetryPolicy {
	return &automationv1.RetryPolicy{Delays: []*durationpb.Duration{durationpb.New(delay)}}
}
