//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Today's server refuses such an expression as a new one. Quartz would read its weekday as the day before.
func quartzExpressionDueSoon(t *testing.T, d *deployment) check {
	due := time.Now().Add(d.startTimer() + time.Second).Truncate(time.Second).UTC()
	expression := fmt.Sprintf("%s ? * %d", due.Format("5 4 15"), (due.Weekday()+6)%7+1)
	written := &automationv1.Job{DeviceId: "quartz", ScheduleType: cron, ScheduleExpr: expression, CommandType: "RESTART"}
	job := d.createJob(t, written)

	return func(t *testing.T) {
		command := d.nextCommand(t, "quartz", "RESTART")
		require.Equal(t, fmt.Sprintf("%d:%s", job.GetId(), due.Format(time.RFC3339)), command.GetIdempotencyKey())
		d.ackCommand(t, command)

		// A form sends the whole job back, with its expression.
		for name, mask := range map[string]*fieldmaskpb.FieldMask{"by a mask": {Paths: []string{"name"}}, "as a whole": nil} {
			edited := d.getJob(t, job.GetId())
			edited.Name = name

			renamed := call(t, d.Automation.UpdateJob, &automationv1.UpdateJobRequest{Job: edited, UpdateMask: mask}).GetJob()
			require.Equal(t, name, renamed.GetName())
			require.Equal(t, expression, renamed.GetScheduleExpr())
			require.Equal(t, due.AddDate(0, 0, 7), renamed.GetNextRunAt().AsTime())
		}

		_, err := d.Automation.CreateJob(t.Context(), &automationv1.CreateJobRequest{Job: written})
		require.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err))
		require.ErrorContains(t, err, "Quartz")
	}
}

// In the release a job with no zone was in UTC. Only a new one follows its device.
func jobWithNoZone(t *testing.T, d *deployment) check {
	// It does not come due during the test, in either zone.
	due := time.Now().UTC().Add(12 * time.Hour).Truncate(time.Hour)
	written := &automationv1.Job{DeviceId: "gets-a-zone", ScheduleType: cron, ScheduleExpr: due.Format("0 15 * * *"), CommandType: "RESTART"}
	released := d.createJob(t, written)

	return func(t *testing.T) {
		call(t, d.Device.UpdateDevice, &automationv1.UpdateDeviceRequest{
			Device: &automationv1.Device{Id: "gets-a-zone", Timezone: "Europe/Istanbul"}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"timezone"}},
		})

		kept := d.getJob(t, released.GetId())
		require.Equal(t, "UTC", kept.GetTimezone())
		require.Equal(t, due, kept.GetNextRunAt().AsTime())
		requireSame(t, released, kept)

		require.Equal(t, due.Add(-3*time.Hour), d.createJob(t, written).GetNextRunAt().AsTime())
	}
}

func (d *deployment) getJob(t *testing.T, id int64) *automationv1.Job {
	t.Helper()

	return call(t, d.Automation.GetJob, &automationv1.GetJobRequest{Id: id}).GetJob()
}
