package automationcmd

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
)

// progressStep is how many rows go by between two lines of progress.
const progressStep = 10_000

type jobImportCommand struct {
	transfer.UploadFlags

	Etag string `placeholder:"ETAG" help:"Import only if the outcome still has this etag, which a dry run shows."`
}

func (*jobImportCommand) Help() string {
	return `A row matches a job by device_id and name, and otherwise creates one. A job keeps the fields that have no column,
and an empty cell stands for the default. No job is deleted. dakik job export shows every column. For example:

    dakik job import plan.xlsx --dry-run`
}

func (c *jobImportCommand) Run(ctx context.Context, server *remote.Server) error {
	upload, err := c.Upload(server)
	if err != nil {
		return err
	}

	summary, err := importJobs(ctx, server, &automationv1.ImportJobsRequest{Upload: upload, ValidateOnly: c.DryRun, Etag: c.Etag})

	switch {
	case err != nil && !c.DryRun && remote.MayHaveActed(err):
		return fmt.Errorf("%w; all of the rows were imported or none, and it is safe to import the file again", remote.CallError{Cause: err})
	case err != nil:
		return transfer.ExplainRejection(server.Printer, remote.CallError{Cause: err})
	}

	transfer.NoteReport(server.Printer, summary.GetReport())
	server.NoteDryRun(c.DryRun)

	return server.Show(summary, importDetails(summary, c.DryRun))
}

// importJobs notes the progress until the summary comes.
func importJobs(ctx context.Context, server *remote.Server, request *automationv1.ImportJobsRequest) (*automationv1.ImportSummary, error) {
	noted := ""

	for response, err := range remote.Responses(ctx, server, server.Automation.ImportJobs, request) {
		if err != nil || response.GetSummary() != nil {
			return response.GetSummary(), err
		}

		if line := progressText(response.GetProgress()); line != "" && line != noted {
			noted = line
			server.Note("%s", line)
		}
	}

	return nil, io.ErrUnexpectedEOF
}

// progressText is empty for a small file, which takes no time.
func progressText(progress *automationv1.ImportProgress) string {
	switch {
	case progress.GetStage() == automationv1.ImportStage_IMPORT_STAGE_WAITING:
		return "Waiting for another import to finish, or for many of the jobs to fire."
	case progress.GetTotal() < progressStep:
		return ""
	default:
		return fmt.Sprintf("%s: %d of %d rows", format.Enum(progress.GetStage()), progress.GetDone()/progressStep*progressStep, progress.GetTotal())
	}
}

func importDetails(summary *automationv1.ImportSummary, dryRun bool) (rows output.Table) {
	listed := func(action string, jobs []*automationv1.ImportedJob, count int32, text func(*automationv1.ColumnChange) string) {
		for _, job := range jobs {
			rows = append(rows, []string{
				format.Int(job.GetRow()), action, format.OrDash(format.ID(job.GetJobId())), job.GetDeviceId(), format.OrDash(job.GetName()),
				format.Join("; ", list.Map(job.GetChanges(), text)...),
			})
		}

		if more := int(count) - len(jobs); more > 0 {
			rows = append(rows, []string{"…", action, "", "", fmt.Sprintf("and %d more", more), ""})
		}
	}

	listed("create", summary.GetCreated(), summary.GetCreatedCount(), func(change *automationv1.ColumnChange) string {
		essential := slices.Contains([]string{"schedule_expr", "timezone", "command_type", "command_payload", "valid_from", "valid_to"},
			change.GetColumn())

		return format.If(essential, format.If(strings.HasPrefix(change.GetColumn(), "valid_"), change.GetColumn()+" ")+change.GetAfter())
	})
	listed("change", summary.GetChanged(), summary.GetChangedCount(), func(change *automationv1.ColumnChange) string {
		return fmt.Sprintf("%s: %s → %s", change.GetColumn(), format.OrDash(change.GetBefore()), format.OrDash(change.GetAfter()))
	})

	if len(rows) > 0 {
		rows = slices.Concat(output.Table{{"ROW", "ACTION", "JOB", "DEVICE", "NAME", "DETAIL"}}, rows, output.Table{nil})
	}

	columns := strings.Join(list.Map(slices.Sorted(maps.Keys(summary.GetChangedColumns())), func(column string) string {
		return fmt.Sprintf("%s in %d", column, summary.GetChangedColumns()[column])
	}), ", ")

	return append(rows, output.Details(output.Table{
		{"Created", format.Int(summary.GetCreatedCount())},
		{"Changed", format.Int(summary.GetChangedCount()) + format.If(columns != "", " ("+columns+")")},
		{"Unchanged", format.Int(summary.GetUnchangedCount())},
		{"Etag", format.If(dryRun, summary.GetEtag())},
	})...)
}
