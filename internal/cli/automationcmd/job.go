// Package automationcmd has the commands for jobs, runs, holds, command types and schedules.
package automationcmd

import (
	"context"
	"slices"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
)

// Job is the command "dakik job".
type Job struct {
	remote.Flags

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
	Device       string                              `placeholder:"ID" help:"Only this device's jobs."`
	Name         string                              `placeholder:"TEXT" help:"Only jobs whose name contains this."`
	Label        arg.Labels                          `placeholder:"KEY=VALUE" help:"Only jobs with all of these labels."`
	Command      string                              `placeholder:"TYPE" help:"Only jobs with this command type."`
	ScheduleType arg.Enum[automationv1.ScheduleType] `placeholder:"TYPE" help:"Only cron, interval, once, sun or rrule."`
	State        arg.Enum[automationv1.JobState]     `placeholder:"STATE" help:"Only active, disabled or finished."`
}

type jobListCommand struct {
	jobFilterFlags

	IncludeOneOff bool `help:"Also the one-off jobs that run send and holds make."`

	remote.LimitFlag
}

func (c *jobListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Automation.ListJobs, &automationv1.ListJobsRequest{
		DeviceId:      c.Device,
		Name:          c.Name,
		Labels:        c.Label,
		CommandType:   c.Command,
		ScheduleType:  c.ScheduleType.Value,
		State:         c.State.Value,
		IncludeOneOff: c.IncludeOneOff,
	}, c.Limit)
	if err != nil {
		return err
	}

	// Each page names its own retired devices, so the merged list has repeats.
	response.RetiredDeviceIds = slices.Compact(slices.Sorted(slices.Values(response.GetRetiredDeviceIds())))

	return server.ShowList(response, "jobs", "ID,DEVICE,COMMAND,SCHEDULE,STATE,NEXT RUN,NAME",
		list.Map(response.GetJobs(), func(job *automationv1.Job) []string {
			_, retired := slices.BinarySearch(response.GetRetiredDeviceIds(), job.GetDeviceId())
			obstacles := jobObstacles{holdID: response.GetHoldIds()[job.GetId()], deviceRetired: retired}

			return []string{
				format.ID(job.GetId()), job.GetDeviceId(), job.GetCommandType(), scheduleText(job), jobState(job, obstacles),
				format.OrDash(nextRunText(job, obstacles)), job.GetName(),
			}
		}))
}

type jobExportCommand struct {
	jobFilterFlags
	transfer.ExportFlags
}

func (c *jobExportCommand) Run(ctx context.Context, server *remote.Server) error {
	return transfer.Export(ctx, server, c.ExportFlags, server.Automation.ExportJobs, &automationv1.ExportJobsRequest{
		Separator:    c.Separator.Value,
		DeviceId:     c.Device,
		Name:         c.Name,
		Labels:       c.Label,
		CommandType:  c.Command,
		ScheduleType: c.ScheduleType.Value,
		State:        c.State.Value,
	})
}

type jobGetCommand struct {
	ID arg.ID `arg:"" help:"The job's number."`
}

func (c *jobGetCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Automation.GetJob, &automationv1.GetJobRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.Show(response, jobDetails(response.GetJob(), jobObstacles{holdID: response.GetHoldId(), deviceRetired: response.GetDeviceRetired()}))
}

// jobRef names the job to change.
type jobRef struct {
	ID   arg.ID `arg:"" help:"The job's number."`
	Etag string `placeholder:"ETAG" help:"Go ahead only if the job still has this etag, which job get shows."`
}

type jobDeleteCommand struct{ jobRef }

func (c *jobDeleteCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Automation.DeleteJob, &automationv1.DeleteJobRequest{Id: int64(c.ID), Etag: c.Etag})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{"Deleted job " + format.ID(int64(c.ID)) + "."}})
}

type jobTriggerCommand struct {
	ID arg.ID `arg:"" help:"The job's number."`

	waitFlag
	remote.RequestFlags
}

func (c *jobTriggerCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Automation.TriggerJob,
		&automationv1.TriggerJobRequest{Id: int64(c.ID), RequestId: c.RequestIDOrRandom()})
	if err != nil {
		return err
	}

	return c.report(ctx, server, response, response.GetRun())
}
