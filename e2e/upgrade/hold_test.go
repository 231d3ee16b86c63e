//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func holdsOnDevicesAndLabels(t *testing.T, d *deployment) check {
	both := map[string]string{"well": "w07", "crop": "peach"}
	covered := d.createLabelledJob(t, "two-labels", both)
	otherJob := d.createJob(t, monthlyRestart("two-labels"))
	partly := d.createLabelledJob(t, "one-label", map[string]string{"well": "w07"})
	named := d.createJob(t, monthlyRestart("named"))
	freed := d.createLabelledJob(t, "freed", map[string]string{"well": "w08"})

	onLabels := d.createHold(t, &automationv1.Hold{Labels: both})
	onDevices := d.createHold(t, &automationv1.Hold{DeviceIds: []string{"named", "named-only"}})
	call(t, d.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: d.createHold(t, &automationv1.Hold{Labels: freed.GetLabels()})})

	return func(t *testing.T) {
		require.Equal(t, []int64{onLabels}, d.getDevice(t, "two-labels").GetHoldIds())
		require.Equal(t, onLabels, d.triggerJob(t, covered).GetHoldId())
		require.Equal(t, onLabels, d.restart(t, "two-labels").GetHoldId())
		require.Equal(t, onDevices, d.triggerJob(t, named).GetHoldId())
		require.Equal(t, onDevices, d.restart(t, "named-only").GetHoldId())

		for _, job := range []*automationv1.Job{otherJob, partly, freed} {
			d.triggerJob(t, job)
			d.ackCommand(t, d.nextCommand(t, job.GetDeviceId(), "RESTART"))
		}
	}
}

func endedHoldWithItsResults(t *testing.T, d *deployment) check {
	hold := d.createHold(t, &automationv1.Hold{DeviceIds: []string{"confirmed-then", "failed-then"}, CommandType: "PUMP_STOP"})
	d.ackCommand(t, d.nextCommand(t, "confirmed-then", "PUMP_STOP"))
	d.reportCommand(t, d.nextCommand(t, "failed-then", "PUMP_STOP"), noAnswer)
	call(t, d.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: hold})

	return func(t *testing.T) {
		require.Equal(t, progress{confirmed: 1, failed: 1}, d.progressOf(t, hold))
	}
}

// The released server let a direct command through a hold on labels.
func directCommandQueuedUnderAHold(t *testing.T, d *deployment) check {
	job := d.createLabelledJob(t, "slipped-through", map[string]string{"well": "w09"})
	hold := d.createHold(t, &automationv1.Hold{Labels: job.GetLabels()})
	start := d.failFirstAttempt(t, "slipped-through", time.Hour)

	return func(t *testing.T) {
		require.Equal(t, hold, d.waitForRun(t, start.GetRunId(), runFailed).GetHoldId())
	}
}

func stopThatHasNotReachedEveryDevice(t *testing.T, d *deployment) check {
	labels := map[string]string{"well": "w10"}
	devices := []string{"confirms", "in-flight", "in-delay", "gave-up", "superseded", "purged", "cancelled"}
	first := map[string]*automationv1.Command{}

	for _, device := range devices {
		d.createLabelledJob(t, device, labels)
	}

	unlabelled := d.createJob(t, monthlyRestart("confirms"))
	hold := d.createHold(t, &automationv1.Hold{Labels: labels, CommandType: "PUMP_STOP"})

	for _, device := range devices {
		first[device] = d.nextCommand(t, device, "PUMP_STOP")
	}

	for device, failure := range map[string]*automationv1.CommandError{
		"confirms": nil, "purged": nil, "gave-up": noAnswer, "in-delay": lowPressure, "superseded": lowPressure, "cancelled": lowPressure,
	} {
		d.reportCommand(t, first[device], failure)
	}

	call(t, d.Automation.CancelRun, &automationv1.CancelRunRequest{Id: first["cancelled"].GetRunId()})
	d.answer(t, "superseded", "PUMP_START", `{"duration_sec": 3600}`, nil)
	d.purgeRun(t, first["purged"].GetRunId())

	return func(t *testing.T) {
		next := map[string]*automationv1.Command{}

		for _, device := range []string{"in-flight", "in-delay", "gave-up", "superseded", "purged"} {
			next[device] = d.nextCommand(t, device, "PUMP_STOP")
		}

		require.Equal(t, progress{confirmed: 1, pending: 5, failed: 1}, d.progressOf(t, hold))
		require.Equal(t, first["in-delay"].GetIdempotencyKey(), next["in-delay"].GetIdempotencyKey())

		// The released server would have given up at this result.
		d.reportCommand(t, next["in-flight"], noAnswer)
		next["in-flight"] = d.nextCommand(t, "in-flight", "PUMP_STOP")
		require.Equal(t, first["in-flight"].GetIdempotencyKey(), next["in-flight"].GetIdempotencyKey())

		for _, command := range next {
			d.ackCommand(t, command)
		}

		require.Equal(t, progress{confirmed: 6, failed: 1}, d.progressOf(t, hold))
		require.Empty(t, d.activities(t, "superseded"))
		require.Equal(t, hold, d.triggerJob(t, unlabelled).GetHoldId(), "a hold with a command covers all of a device")
	}
}

// This one covers every scenario's devices, so it has a server to itself.
func TestAHoldOnEverything(t *testing.T) {
	t.Parallel()

	d := startReleased(t)
	d.createJob(t, monthlyRestart("confirms"))
	d.answer(t, "gave-up", "RESTART", `{}`, nil)

	hold := d.createHold(t, &automationv1.Hold{All: true, CommandType: "PUMP_STOP"})
	d.ackCommand(t, d.nextCommand(t, "confirms", "PUMP_STOP"))
	d.reportCommand(t, d.nextCommand(t, "gave-up", "PUMP_STOP"), noAnswer)

	d.upgrade(t)

	d.ackCommand(t, d.nextCommand(t, "gave-up", "PUMP_STOP"))
	require.Equal(t, progress{confirmed: 2}, d.progressOf(t, hold))
	require.Equal(t, hold, d.restart(t, "new-device").GetHoldId())

	call(t, d.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: hold})
	d.requireNoMoreCommands(t)
}

type progress struct{ confirmed, pending, failed int32 }

func (d *deployment) progressOf(t *testing.T, hold int64) progress {
	t.Helper()

	got := call(t, d.Automation.GetHold, &automationv1.GetHoldRequest{Id: hold}).GetProgress()

	return progress{confirmed: got.GetConfirmed(), pending: got.GetPending(), failed: got.GetFailed()}
}

func (d *deployment) createHold(t *testing.T, hold *automationv1.Hold) (id int64) {
	t.Helper()

	hold.Reason = "a leak"

	return call(t, d.Automation.CreateHold, &automationv1.CreateHoldRequest{Hold: hold}).GetHold().GetId()
}

func (d *deployment) createLabelledJob(t *testing.T, device string, labels map[string]string) *automationv1.Job {
	t.Helper()

	job := monthlyRestart(device)
	job.Labels = labels

	return d.createJob(t, job)
}

func (d *deployment) restart(t *testing.T, device string) *automationv1.Run {
	t.Helper()

	return d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: device, CommandType: "RESTART"})
}

// purgeRun deletes a direct command as retention does, which cannot be set for one scenario alone.
func (d *deployment) purgeRun(t *testing.T, id int64) {
	t.Helper()

	address, err := os.ReadFile(filepath.Join(d.dataDir, "postgres", "url"))
	require.NoError(t, err)

	_, err = postgrestest.Connect(t, strings.TrimSpace(string(address))).Exec(t.Context(), `
		WITH run AS (DELETE FROM automation_job_runs WHERE id = $1 RETURNING job_id)
		DELETE FROM automation_jobs WHERE id = (SELECT job_id FROM run)`, id)
	require.NoError(t, err)
}
