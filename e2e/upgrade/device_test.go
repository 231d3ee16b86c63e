//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

var (
	jammed   = &automationv1.CommandError{Code: "JAMMED", Permanent: true}
	noAnswer = &automationv1.CommandError{Code: "ACK_TIMEOUT", Permanent: true}
)

func devicesOfEveryKindOfJob(t *testing.T, d *deployment) check {
	planned := d.createJob(t, monthlyRestart("only-planned"))
	d.createJob(t, monthlyRestart("only-planned"))
	call(t, d.Automation.DeleteJob, &automationv1.DeleteJobRequest{Id: d.createJob(t, monthlyRestart("only-deleted")).GetId()})
	d.answer(t, "only-commanded", "RESTART", `{}`, nil)

	return func(t *testing.T) {
		for _, id := range []string{"only-planned", "only-deleted", "only-commanded"} {
			require.Equal(t, id, d.getDevice(t, id).GetAddress())
		}

		require.Equal(t, planned.GetCreatedAt().AsTime(), d.getDevice(t, "only-planned").GetCreatedAt().AsTime())
	}
}

// A refusal and a late result show that a device is there, and a timeout does not.
func devicesLastSeen(t *testing.T, d *deployment) check {
	timedOut := d.answer(t, "seen-late", "RESTART", `{}`, noAnswer)
	seen := map[string][2]time.Time{}

	for device, answer := range map[string]func(){
		"seen-acking":   func() { d.answer(t, "seen-acking", "RESTART", `{}`, nil) },
		"seen-refusing": func() { d.answer(t, "seen-refusing", "RESTART", `{}`, jammed) },
		"seen-late":     func() { d.answerLate(t, timedOut, nil) },
	} {
		from := time.Now().Truncate(time.Microsecond)

		answer()

		seen[device] = [2]time.Time{from, time.Now()}

		d.answer(t, device, "RESTART", `{}`, noAnswer)
	}

	d.answer(t, "never-seen", "RESTART", `{}`, noAnswer)

	return func(t *testing.T) {
		for device, between := range seen {
			require.WithinRange(t, d.getDevice(t, device).GetLastSeenAt().AsTime(), between[0], between[1], device)
		}

		require.Nil(t, d.getDevice(t, "never-seen").GetLastSeenAt())
	}
}

func pumpsOnAndOff(t *testing.T, d *deployment) check {
	const hour = `{"duration_sec": 3600}`

	start := func(device string, failure *automationv1.CommandError) *automationv1.Command {
		return d.answer(t, device, "PUMP_START", hour, failure)
	}
	stop := func(device string, failure *automationv1.CommandError) *automationv1.Command {
		return d.answer(t, device, "PUMP_STOP", `{}`, failure)
	}

	d.answer(t, "elapsed", "PUMP_START", `{"duration_sec": 1}`, nil)
	elapsedBy := time.Now().Add(time.Second)

	on := start("on", nil)
	start("refused", jammed)
	start("unanswered", noAnswer)
	d.answerLate(t, start("refused-late", noAnswer), jammed)
	d.answerLate(t, start("started-late", noAnswer), nil)

	for _, device := range []string{"stopped", "stop-unanswered", "stopped-late", "restarted", "extended"} {
		start(device, nil)
	}

	stop("stopped", nil)
	stop("stop-unanswered", noAnswer)
	d.answerLate(t, stop("stopped-late", noAnswer), nil)
	stop("restarted", nil)
	start("restarted", nil)
	d.answer(t, "extended", "PUMP_START", `{"duration_sec": 1}`, nil)

	overtaken := start("started-after-stop", noAnswer)
	stop("started-after-stop", nil)
	d.answerLate(t, overtaken, nil)

	awaitingRetry := d.sendCommand(t, &automationv1.SendCommandRequest{
		DeviceId: "awaiting-retry", CommandType: "PUMP_START", CommandPayload: jsonObject(t, hour), Retry: retryAfter(30 * time.Minute),
	})
	d.reportCommand(t, d.nextCommand(t, "awaiting-retry", "PUMP_START"), &automationv1.CommandError{Code: "ACK_TIMEOUT"})
	d.waitForRun(t, awaitingRetry.GetId(), runQueued)

	return func(t *testing.T) {
		waitUntil(t, "the short starts have elapsed", func() bool { return time.Now().After(elapsedBy) })

		for device, want := range map[string][]string{
			"on": {"PUMP_START on"}, "started-late": {"PUMP_START on"}, "stop-unanswered": {"PUMP_START on"},
			"restarted": {"PUMP_START on"}, "extended": {"PUMP_START on"},
			"unanswered": {"PUMP_START maybe"}, "started-after-stop": {"PUMP_START maybe"}, "awaiting-retry": {"PUMP_START maybe"},
			"elapsed": nil, "refused": nil, "refused-late": nil, "stopped": nil, "stopped-late": nil,
		} {
			require.ElementsMatch(t, want, d.activities(t, device), device)
		}

		run, activity := d.waitForRun(t, on.GetRunId(), runAcked), d.getDevice(t, "on").GetActivities()[0]
		require.Equal(t, run.GetId(), activity.GetRunId())
		require.Equal(t, run.GetSentAt().AsTime(), activity.GetStartedAt().AsTime())
		require.Equal(t, run.GetUpdatedAt().AsTime().Add(time.Hour), activity.GetEndsAt().AsTime())
		require.Greater(t, time.Until(d.getDevice(t, "extended").GetActivities()[0].GetEndsAt().AsTime()), 30*time.Minute)

		running := call(t, d.Device.ListDevices, &automationv1.ListDevicesRequest{Running: new(true), Search: "stop"}).GetDevices()
		require.ElementsMatch(t, []string{"started-after-stop", "stop-unanswered"}, list.Map(running, (*automationv1.Device).GetId))
	}
}

// The migration works usage out from the runs.
func usageOfAStoppedPump(t *testing.T, d *deployment) check {
	began := time.Now()

	d.answer(t, "metered", "PUMP_START", `{"duration_sec": 3600}`, nil)
	d.answer(t, "metered", "PUMP_STOP", `{}`, nil)

	longest := time.Since(began)

	return func(t *testing.T) {
		request := &automationv1.GetUsageRequest{DeviceId: "metered", From: timestamppb.New(began)}

		waitFor(t, "its usage ends at the stop",
			func() []*automationv1.Usage { return call(t, d.Automation.GetUsage, request).GetTotals() },
			func(totals []*automationv1.Usage) bool {
				return len(totals) == 1 && totals[0].GetRunCount() == 1 && totals[0].GetHours() <= longest.Hours()
			})
	}
}

// An emergency stop on today's server ends what the released one switched on.
func pumpAndValvesOn(t *testing.T, d *deployment) check {
	for valve := range 3 {
		d.answer(t, "orchard", "VALVE_OPEN", fmt.Sprintf(`{"valve": %d, "duration_sec": 3600}`, valve), nil)
	}

	d.answer(t, "orchard", "PUMP_STOP", `{}`, nil)
	d.answer(t, "orchard", "PUMP_START", `{"duration_sec": 3600}`, nil)
	d.answer(t, "orchard", "VALVE_CLOSE", `{"valve": 1}`, nil)

	return func(t *testing.T) {
		require.Equal(t, []string{"VALVE_OPEN 0 on", "VALVE_OPEN 2 on", "PUMP_START on"}, d.activities(t, "orchard"))

		d.createHold(t, &automationv1.Hold{DeviceIds: []string{"orchard"}, Stop: true})
		d.ackCommand(t, d.nextCommand(t, "orchard", "PUMP_STOP"))

		for range 2 {
			d.ackCommand(t, d.nextCommand(t, "orchard", "VALVE_CLOSE"))
		}

		require.Empty(t, d.activities(t, "orchard"))
	}
}

// answer sends a command, and ends its run with a success or a permanent failure.
func (d *deployment) answer(t *testing.T, device, commandType, payload string, failure *automationv1.CommandError) *automationv1.Command {
	t.Helper()

	d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: device, CommandType: commandType, CommandPayload: jsonObject(t, payload)})

	command := d.nextCommand(t, device, commandType)
	d.reportCommand(t, command, failure)

	return command
}

func (d *deployment) answerLate(t *testing.T, command *automationv1.Command, failure *automationv1.CommandError) {
	t.Helper()
	require.Equal(t, automationv1.ResultEffect_RESULT_EFFECT_NOTED, d.report(t, command, failure))
}

func (d *deployment) getDevice(t *testing.T, id string) *automationv1.Device {
	t.Helper()

	return call(t, d.Device.GetDevice, &automationv1.GetDeviceRequest{Id: id}).GetDevice()
}

func (d *deployment) activities(t *testing.T, device string) []string {
	t.Helper()

	return list.Map(d.getDevice(t, device).GetActivities(), func(activity *automationv1.Activity) string {
		text := activity.GetCommandType()
		if valve, has := activity.GetCommandPayload().AsMap()["valve"]; has {
			text += fmt.Sprint(" ", valve)
		}

		if activity.GetConfirmed() {
			return text + " on"
		}

		return text + " maybe"
	})
}
