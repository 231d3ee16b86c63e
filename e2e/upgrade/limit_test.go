//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// The device stays busy, so only the run's own deadline can end it.
func waitingRunExpiringSoon(t *testing.T, d *deployment) check {
	waiting := d.queueStart(t, "expires-waiting", durationpb.New(d.startTimer()))

	return func(t *testing.T) {
		d.awaitExpiry(t, waiting, timerDelay)
		d.ackCommand(t, d.nextCommand(t, "expires-waiting", "RESTART"))
	}
}

// The pump that the released server started takes the only place. One start waits for it, and the other has a deadline of
// its own, which still binds.
func waitingRunsUnderANewLimit(t *testing.T, d *deployment) check {
	// It leaves time to make the limit first.
	const lateness = 2 * timerDelay

	d.answer(t, "well-running", "PUMP_START", `{"duration_sec": 3600}`, nil)
	patient, hurried := d.queueStart(t, "well-patient", nil), d.queueStart(t, "well-hurried", durationpb.New(lateness))

	return func(t *testing.T) {
		for _, id := range []string{"well-running", "well-patient", "well-hurried"} {
			call(t, d.Device.UpdateDevice, &automationv1.UpdateDeviceRequest{
				Device: &automationv1.Device{Id: id, Labels: map[string]string{"well": "deep"}}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"labels"}},
			})
		}

		call(t, d.Automation.CreateLimit, &automationv1.CreateLimitRequest{Limit: &automationv1.Limit{Name: "wells", GroupBy: "well", MaxActive: 1}})

		for _, run := range []*automationv1.Run{hurried, patient} {
			d.ackCommand(t, d.nextCommand(t, run.GetDeviceId(), "RESTART"))
			waitUntil(t, run.GetDeviceId()+" waits for the limit", func() bool {
				return call(t, d.Automation.GetRun, &automationv1.GetRunRequest{Id: run.GetId()}).GetRun().GetLimitName() == "wells"
			})
		}

		d.awaitExpiry(t, hurried, lateness)
		require.Equal(t, automationv1.WaitReason_WAIT_REASON_LIMIT, d.waitForRun(t, patient.GetId(), runQueued).GetWaitReason())

		d.answer(t, "well-running", "PUMP_STOP", `{}`, nil)

		command := d.nextCommand(t, "well-patient", "PUMP_START")
		require.Equal(t, patient.GetId(), command.GetRunId())
		d.ackCommand(t, command)
	}
}

// queueStart leaves a PUMP_START waiting behind a RESTART that is in flight.
func (d *deployment) queueStart(t *testing.T, device string, lateness *durationpb.Duration) *automationv1.Run {
	t.Helper()

	d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: device, CommandType: "RESTART", AckTimeout: anHour})
	d.nextCommand(t, device, "RESTART")

	return d.sendCommand(t, &automationv1.SendCommandRequest{
		DeviceId: device, CommandType: "PUMP_START", CommandPayload: jsonObject(t, `{"duration_sec": 60}`), MaxLateness: lateness,
	})
}

// awaitExpiry requires that the run ends unsent, and not before its time. Its type's lateness is an hour.
func (d *deployment) awaitExpiry(t *testing.T, run *automationv1.Run, lateness time.Duration) {
	t.Helper()

	ended := d.waitForRun(t, run.GetId(), runFailed)
	require.Equal(t, "EXPIRED", ended.GetErrorCode())
	require.Zero(t, ended.GetAttempt())
	require.WithinRange(t, ended.GetUpdatedAt().AsTime(), run.GetScheduledAt().AsTime().Add(lateness), time.Now())
}
