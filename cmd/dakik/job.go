package main

import (
	"cmp"
	"context"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
)

type jobCommand struct {
	remoteFlags

	Create  jobCreateCommand  `cmd:"" help:"Create a job."`
	List    jobListCommand    `cmd:"" help:"List jobs, oldest first."`
	Get     jobGetCommand     `cmd:"" help:"Show a job."`
	Update  jobUpdateCommand  `cmd:"" help:"Change the fields whose flags are given."`
	Enable  jobEnableCommand  `cmd:"" help:"Let a job fire again. What it passed over is not made up."`
	Disable jobDisableCommand `cmd:"" help:"Stop a job from firing, and cancel its scheduled runs."`
	Delete  jobDeleteCommand  `cmd:"" help:"Delete a job and cancel its scheduled runs. Its history stays."`
	Trigger jobTriggerCommand `cmd:"" help:"Run a job now, and leave its schedule alone."`
	Import  jobImportCommand  `cmd:"" help:"Create and change jobs from a spreadsheet: all of its rows or none."`
	Export  jobExportCommand  `cmd:"" help:"Write jobs as a CSV file that imports again unchanged."`
}

// jobFilterFlags are what listing and exporting share.
type jobFilterFlags struct {
	Device       string                            `placeholder:"ID" help:"Only this device's jobs."`
	Name         string                            `placeholder:"TEXT" help:"Only jobs whose name contains this."`
	Label        labels                            `placeholder:"KEY=VALUE" help:"Only jobs with all of these labels."`
	Command      string                            `placeholder:"TYPE" help:"Only jobs with this command type."`
	ScheduleType choice[automationv1.ScheduleType] `placeholder:"TYPE" help:"Only cron, interval or once."`
	State        choice[automationv1.JobState]     `placeholder:"STATE" help:"Only active, disabled or finished."`
}

type jobListCommand struct {
	jobFilterFlags

	IncludeOneOff bool `help:"Also the one-off jobs that run send and holds make."`

	limitFlag
}

func (c *jobListCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Automation.ListJobs, &automationv1.ListJobsRequest{
		DeviceId:      c.Device,
		Name:          c.Name,
		Labels:        c.Label,
		CommandType:   c.Command,
		ScheduleType:  c.ScheduleType.value,
		State:         c.State.value,
		IncludeOneOff: c.IncludeOneOff,
	}, c.Limit)
	if err != nil {
		return err
	}

	return server.showList(response, "jobs", "ID,DEVICE,COMMAND,SCHEDULE,STATE,NEXT RUN,NAME",
		list.Map(response.GetJobs(), func(job *automationv1.Job) []string {
			return []string{
				idText(job.GetId()), job.GetDeviceId(), job.GetCommandType(), scheduleText(job), jobState(job),
				cell(timeTextIn(job.GetNextRunAt(), locate(job.GetTimezone()))), job.GetName(),
			}
		}))
}

type jobExportCommand struct {
	jobFilterFlags
	exportFlags
}

func (c *jobExportCommand) Run(ctx context.Context, server *remote) error {
	return export(ctx, server, c.exportFlags, server.Automation.ExportJobs, &automationv1.ExportJobsRequest{
		Separator:    c.Separator.value,
		DeviceId:     c.Device,
		Name:         c.Name,
		Labels:       c.Label,
		CommandType:  c.Command,
		ScheduleType: c.ScheduleType.value,
		State:        c.State.value,
	})
}

type jobGetCommand struct {
	ID identifier `arg:"" help:"The job's number."`
}

func (c *jobGetCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Automation.GetJob, &automationv1.GetJobRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.show(response, jobDetails(response.GetJob()))
}

// jobVersion names the job to change.
type jobVersion struct {
	ID   identifier `arg:"" help:"The job's number."`
	Etag string     `placeholder:"ETAG" help:"Go ahead only if the job still has this etag, which job get shows."`
}

type jobDeleteCommand struct{ jobVersion }

func (c *jobDeleteCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Automation.DeleteJob, &automationv1.DeleteJobRequest{Id: int64(c.ID), Etag: c.Etag})
	if err != nil {
		return err
	}

	return server.show(response, table{{"Deleted job " + idText(int64(c.ID)) + "."}})
}

type jobTriggerCommand struct {
	ID identifier `arg:"" help:"The job's number."`

	waitFlag
	requestFlags
}

func (c *jobTriggerCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Automation.TriggerJob,
		&automationv1.TriggerJobRequest{Id: int64(c.ID), RequestId: c.requestID()})
	if err != nil {
		return err
	}

	return c.report(ctx, server, response, response.GetRun())
}

// jobDetails gives times in the job's own zone.
func jobDetails(job *automationv1.Job) table {
	zone := locate(job.GetTimezone())

	lateness := cmp.Or(convert.DurationText(job.GetMaxLateness()), "as the command type says")
	if lateness == "0s" {
		lateness = "no limit"
	}

	return details(table{
		{"Job", idText(job.GetId())},
		{"Name", job.GetName()},
		{"Device", job.GetDeviceId()},
		{"Command", commandText(job.GetCommandType(), job.GetCommandPayload())},
		{"Schedule", scheduleText(job)},
		{"Valid from", timeTextIn(job.GetValidFrom(), zone)},
		{"Valid to", timeTextIn(job.GetValidTo(), zone)},
		{"State", jobState(job)},
		{"Next run", timeTextIn(job.GetNextRunAt(), zone)},
		{"Last run", timeTextIn(job.GetLastRunAt(), zone)},
		{"Labels", labelsText(job.GetLabels())},
		{"Priority", numberText(job.GetPriority())},
		{"Retry delays", cmp.Or(strings.Join(list.Map(job.GetRetry().GetDelays(), convert.DurationText), ","), "none")},
		{"Non-retryable", strings.Join(job.GetRetry().GetNonRetryableCodes(), ",")},
		{"Ack timeout", convert.DurationText(job.GetAckTimeout())},
		{"Max lateness", lateness},
		{"Backlog", word(job.GetBacklog())},
		{"Updated", timeTextIn(job.GetUpdatedAt(), zone)},
		{"Etag", job.GetEtag()},
	})
}

func scheduleText(job *automationv1.Job) string {
	if job.GetScheduleType() == automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL {
		return "every " + job.GetScheduleExpr()
	}

	return job.GetScheduleExpr() + " (" + job.GetTimezone() + ")"
}

func jobState(job *automationv1.Job) string {
	switch {
	case job.GetOneOff():
		return "one-off"
	case !job.GetEnabled():
		return "disabled"
	case job.GetNextRunAt() == nil:
		return "finished"
	default:
		return "active"
	}
}
