package automationcmd

import (
	"context"
	"iter"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// maxForecastBytes is past any file that the server makes a forecast for. A larger one is not sent twice to ask.
const maxForecastBytes = 8 << 20

type jobImportCommand struct {
	importFlags

	Prune    bool   `help:"Delete the jobs of the file's devices that have no row."`
	Timezone string `placeholder:"ZONE" help:"For the jobs whose row and device give no zone, as in Europe/Istanbul. Default: UTC."`
}

func (*jobImportCommand) Help() string {
	return `A row matches a job by the id that dakik job export gives it, or else by device_id and name, and otherwise creates one.
A job keeps the fields that have no column, and an empty cell stands for the default. No job is deleted without --prune.
For example:

    dakik job import plan.xlsx --dry-run`
}

func (c *jobImportCommand) Run(ctx context.Context, server *remote.Server) error {
	upload, err := c.Upload(server)
	if err != nil {
		return err
	}

	call := func(dryRun bool) iter.Seq2[*automationv1.ImportJobsResponse, error] {
		return remote.Responses(ctx, server, server.Automation.ImportJobs, &automationv1.ImportJobsRequest{
			Upload: upload, ValidateOnly: dryRun, Etag: c.Etag, Prune: c.Prune, Timezone: c.Timezone,
		})
	}

	// Only a dry run has a forecast. Whoever gives an etag has seen one.
	if !c.DryRun && c.Etag == "" && len(upload.GetContent()) <= maxForecastBytes {
		summary, err := awaitSummary(server, call(true))
		if err != nil {
			return explainRejection(server.Printer, remote.CallError{Cause: err})
		}

		noteMisfits(server.Printer, summary.GetForecast(), time.Local)
	}

	return followImport(server, call(c.DryRun), c.DryRun, importTable{
		heading: []string{"JOB", "DEVICE", "NAME"},
		subject: func(job *automationv1.ImportedJob) []string {
			return []string{format.OrDash(format.ID(job.GetJobId())), job.GetDeviceId(), format.OrDash(job.GetName())}
		},
		created: essentialValue,
		prune:   c.Prune,
		note:    func(summary *automationv1.ImportSummary) { c.note(server.Printer, summary) },
	})
}

// essentialValue describes a value of a new or a left-out job, if it says what the job does or when.
func essentialValue(change *automationv1.ColumnChange) string {
	switch value := change.GetBefore() + change.GetAfter(); change.GetColumn() {
	case "schedule_expr", "timezone", "device_timezone", "command_type", "command_payload":
		return value
	case "valid_from", "valid_to", "window":
		return change.GetColumn() + " " + value
	default:
		return ""
	}
}

func (c *jobImportCommand) note(printer output.Printer, summary *automationv1.ImportSummary) {
	if ids := summary.GetNewDeviceIds(); len(ids) > 0 {
		printer.Note("The file registers new devices (%d): %s%s.", summary.GetNewDeviceCount(), strings.Join(ids, ", "),
			format.If(int(summary.GetNewDeviceCount()) > len(ids), " and others"))
	}

	if summary.GetLeftOutCount() > 0 && !c.Prune {
		printer.Note("The jobs that the file leaves out (%d) stay as they are. To delete them, add --prune.", summary.GetLeftOutCount())
	}

	if summary.GetZonelessCount() > 0 {
		printer.Note("Warning: the times of some jobs (%d) are read in UTC, since neither their rows nor their devices give a time zone.",
			summary.GetZonelessCount())
		printer.Note("  To fix: %sgive each device its zone with dakik device update ID --timezone ZONE, and its jobs will follow.",
			format.If(c.DryRun, "add --timezone, as in --timezone Europe/Istanbul; or "))
	}

	noteMisfits(printer, summary.GetForecast(), time.Local)
}
