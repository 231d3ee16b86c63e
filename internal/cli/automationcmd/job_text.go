package automationcmd

import (
	"cmp"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/list"
)

// jobObstacles are what keeps a job from sending. Only GetJob and ListJobs tell of them.
type jobObstacles struct {
	holdID        int64
	deviceRetired bool
}

// jobDetails gives times in the job's own zone.
func jobDetails(job *automationv1.Job, obstacles jobObstacles) output.Table {
	zone := zoneOrUTC(job.GetTimezone())
	bySun := job.GetScheduleType() == automationv1.ScheduleType_SCHEDULE_TYPE_SUN

	lateness := cmp.Or(convert.DurationText(job.GetMaxLateness()), "as the command type says")
	if lateness == "0s" {
		lateness = "no limit"
	}

	return output.Details(output.Table{
		{"Job", format.ID(job.GetId())},
		{"Name", job.GetName()},
		{"Device", job.GetDeviceId()},
		{"Command", format.Command(job.GetCommandType(), job.GetCommandPayload())},
		{"Schedule", scheduleText(job)},
		{"Zone", format.If(job.GetTimezoneFromDevice(), "follows the device's")},
		{"Location", cmp.Or(format.Location(job.GetLocation()), format.If(bySun, "follows the device's"))},
		{"Valid from", format.TimeIn(job.GetValidFrom(), zone)},
		{"Valid to", format.TimeIn(job.GetValidTo(), zone)},
		{"State", jobState(job, obstacles)},
		{"Hold", format.ID(obstacles.holdID)},
		{"Next run", nextRunText(job, obstacles)},
		{"Last run", format.TimeIn(job.GetLastRunAt(), zone)},
		{"Labels", format.Labels(job.GetLabels())},
		{"Priority", format.Int(job.GetPriority())},
		{"Retry delays", cmp.Or(strings.Join(list.Map(job.GetRetry().GetDelays(), convert.DurationText), ","), "none")},
		{"Non-retryable", strings.Join(job.GetRetry().GetNonRetryableCodes(), ",")},
		{"Ack timeout", convert.DurationText(job.GetAckTimeout())},
		{"Max lateness", lateness},
		{"Backlog", format.Enum(job.GetBacklog())},
		{"Updated", format.TimeIn(job.GetUpdatedAt(), zone)},
		{"Etag", job.GetEtag()},
	})
}

func scheduleText(job *automationv1.Job) string {
	text := job.GetScheduleExpr()

	isInterval := job.GetScheduleType() == automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL
	if isInterval {
		text = "every " + text
	}

	if window := job.GetWindow(); window != nil {
		text += ", within " + window.GetStart() + "-" + window.GetEnd()
	} else if isInterval {
		return text
	}

	return text + " (" + job.GetTimezone() + ")"
}

// nextRunText keeps the time of a job on hold, since the hold may end before it.
func nextRunText(job *automationv1.Job, obstacles jobObstacles) string {
	return format.If(!obstacles.deviceRetired, format.TimeIn(job.GetNextRunAt(), zoneOrUTC(job.GetTimezone())))
}

func jobState(job *automationv1.Job, obstacles jobObstacles) string {
	switch {
	case job.GetOneOff():
		return "one-off"
	case !job.GetEnabled():
		return "disabled"
	case job.GetNextRunAt() == nil:
		return "finished"
	case obstacles.deviceRetired:
		return "device retired"
	case obstacles.holdID != 0:
		return "on hold"
	default:
		return "active"
	}
}
