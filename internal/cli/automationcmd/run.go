package automationcmd

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Run is the command "dakik run".
type Run struct {
	remote.Flags

	List   runListCommand   `cmd:"" help:"List runs, newest first."`
	Export runExportCommand `cmd:"" help:"Write runs as a CSV file, newest first."`
	Get    runGetCommand    `cmd:"" help:"Show a run and each of its attempts."`
	Cancel runCancelCommand `cmd:"" help:"End a queued run, or stop the retries of a sent one."`
	Send   runSendCommand   `cmd:"" help:"Send one command now, without a job."`
	Watch  runWatchCommand  `cmd:"" help:"Print events as they happen, until Ctrl-C."`
}

// runFilterFlags are what listing and exporting share.
type runFilterFlags struct {
	Job    arg.ID                           `placeholder:"ID" help:"Only this job's runs."`
	Device string                           `placeholder:"ID" help:"Only this device's runs."`
	Status arg.Enum[automationv1.RunStatus] `placeholder:"STATUS" help:"Only queued, sent, acked or failed."`

	Command string     `placeholder:"TYPE" help:"Only this command type, as in PUMP_START."`
	Label   arg.Labels `placeholder:"KEY=VALUE" help:"Only runs that have all of these labels, on the device or on the job."`
	Hold    arg.ID     `placeholder:"ID" help:"Only this hold's commands, and the runs that it has stopped."`
	From    *string    `placeholder:"TIME" help:"Only runs that fell due from then on: a date, a local time, or RFC 3339."`
	Until   *string    `placeholder:"TIME" help:"Only runs that fell due before then. A date includes that day."`

	Faults         bool `help:"Only failed runs that were not cancelled, held or superseded, nor for a retired device."`
	OutcomeUnknown bool `help:"Only failed runs that the device may have carried out."`
}

// parsePeriod reads --from and --until, either of which may be missing.
func parsePeriod(fromText, untilText *string, zone string) (from, until *timestamppb.Timestamp, err error) {
	if from, err = arg.ParseTime("--from", fromText, zone, schedule.StartOfDay); err != nil {
		return nil, nil, err
	}

	until, err = arg.ParseTime("--until", untilText, zone, schedule.EndOfDay)

	return from, until, err
}

// shownZone is the zone of a --timezone, or else the machine's.
func shownZone(name string) *time.Location {
	if zone, err := schedule.LoadZone(name); err == nil && name != "" {
		return zone
	}

	return time.Local
}

type runListCommand struct {
	runFilterFlags
	remote.LimitFlag

	Timezone string `placeholder:"ZONE" help:"The zone in which times are shown, by default this machine's, and that of a --from or an --until that has no offset."`
}

func (c *runListCommand) Run(ctx context.Context, server *remote.Server) error {
	from, until, err := parsePeriod(c.From, c.Until, c.Timezone)
	if err != nil {
		return err
	}

	response, err := remote.ListPages(ctx, server, server.Automation.ListRuns, &automationv1.ListRunsRequest{
		JobId: int64(c.Job), DeviceId: c.Device, Status: c.Status.Value, FaultsOnly: c.Faults, OutcomeUnknownOnly: c.OutcomeUnknown,
		From: from, Until: until, Labels: c.Label, CommandType: c.Command, HoldId: int64(c.Hold),
	}, c.Limit)
	if err != nil {
		return err
	}

	zone := shownZone(c.Timezone)

	return server.ShowList(response, "runs", "ID,JOB,DEVICE,COMMAND,DUE,ORIGIN,ATTEMPTS,STATUS,DETAIL",
		list.Map(response.GetRuns(), func(run *automationv1.Run) []string {
			return []string{
				format.ID(run.GetId()), format.ID(run.GetJobId()), run.GetDeviceId(), run.GetCommandType(), format.TimeIn(run.GetScheduledAt(), zone),
				format.Enum(run.GetOrigin()), format.Int(run.GetAttempt()), runStatus(run),
				format.Join("; ", run.GetErrorCode(), format.If(run.GetHoldId() != 0, "hold "+format.ID(run.GetHoldId())), waitText(run),
					adjustmentText(run.GetAdjustment()), outputText(run, format.ShortJSON)),
			}
		}))
}

type runExportCommand struct {
	runFilterFlags
	transfer.ExportFlags

	Timezone string `placeholder:"ZONE" help:"The zone in which times are written, by default UTC, and that of a --from or an --until that has no offset."`
	Limit    int32  `placeholder:"NUMBER" help:"How many to write at most. Default: all."`
}

func (c *runExportCommand) Run(ctx context.Context, server *remote.Server) error {
	from, until, err := parsePeriod(c.From, c.Until, c.Timezone)
	if err != nil {
		return err
	}

	return transfer.Export(ctx, server, c.ExportFlags, server.Automation.ExportRuns, &automationv1.ExportRunsRequest{
		JobId: int64(c.Job), DeviceId: c.Device, Status: c.Status.Value, FaultsOnly: c.Faults, OutcomeUnknownOnly: c.OutcomeUnknown,
		From: from, Until: until, Labels: c.Label, CommandType: c.Command, HoldId: int64(c.Hold),
		Separator: c.Separator.Value, Timezone: c.Timezone, Limit: c.Limit,
	})
}

type runGetCommand struct {
	ID arg.ID `arg:"" help:"The run's number."`
}

func (c *runGetCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Automation.GetRun, &automationv1.GetRunRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.Show(response, runDetails(response.GetRun()))
}

type runCancelCommand struct {
	ID arg.ID `arg:"" help:"The run's number."`
}

func (c *runCancelCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Automation.CancelRun, &automationv1.CancelRunRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	if response.GetRun().GetStopping() {
		server.Note("The command is already on its way, and the device may still act on it. It will not be retried.")
	}

	return server.Show(response, runDetails(response.GetRun()))
}
