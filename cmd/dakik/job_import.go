package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// progressStep is how many rows go by between two lines of progress.
const progressStep = 10_000

type jobImportCommand struct {
	uploadFlags

	Etag string `placeholder:"ETAG" help:"Import only if the outcome still has this etag, which a dry run shows."`
}

func (*jobImportCommand) Help() string {
	return `A row matches a job by device_id and name, and otherwise creates one. A job keeps the fields that have no column,
and an empty cell stands for the default. No job is deleted. dakik job export shows every column. For example:

    dakik job import plan.xlsx --dry-run`
}

func (c *jobImportCommand) Run(ctx context.Context, server *remote) error {
	upload, err := c.upload(server)
	if err != nil {
		return err
	}

	summary, err := importJobs(ctx, server, &automationv1.ImportJobsRequest{Upload: upload, ValidateOnly: c.DryRun, Etag: c.Etag})

	switch {
	case err != nil && !c.DryRun && mayHaveActed(err):
		return fmt.Errorf("%w; all of the rows were imported or none, and it is safe to import the file again", explained{err})
	case err != nil:
		return server.refusedFile(explained{err})
	}

	server.noteReport(summary.GetReport())
	server.noteDryRun(c.DryRun)

	return server.show(summary, importDetails(summary, c.DryRun))
}

// importJobs tells of the progress until the summary comes.
func importJobs(ctx context.Context, server *remote, request *automationv1.ImportJobsRequest) (*automationv1.ImportSummary, error) {
	told := ""

	for response, err := range responses(ctx, server, server.Automation.ImportJobs, request) {
		if err != nil || response.GetSummary() != nil {
			return response.GetSummary(), err
		}

		if line := progressText(response.GetProgress()); line != "" && line != told {
			told = line
			server.note("%s", line)
		}
	}

	return nil, io.ErrUnexpectedEOF
}

// progressText is empty for a small file, which is done before anybody wonders.
func progressText(progress *automationv1.ImportProgress) string {
	switch {
	case progress.GetStage() == automationv1.ImportStage_IMPORT_STAGE_WAITING:
		return "Waiting for another import to finish, or for many of the jobs to fire."
	case progress.GetTotal() < progressStep:
		return ""
	default:
		return fmt.Sprintf("%s: %d of %d rows", word(progress.GetStage()), progress.GetDone()/progressStep*progressStep, progress.GetTotal())
	}
}

func importDetails(summary *automationv1.ImportSummary, dryRun bool) (rows table) {
	listed := func(action string, jobs []*automationv1.ImportedJob, count int32, text func(*automationv1.ColumnChange) string) {
		for _, job := range jobs {
			rows = append(rows, []string{
				numberText(job.GetRow()), action, cell(idText(job.GetJobId())), job.GetDeviceId(), cell(job.GetName()),
				joined("; ", list.Map(job.GetChanges(), text)...),
			})
		}

		if more := int(count) - len(jobs); more > 0 {
			rows = append(rows, []string{"…", action, "", "", fmt.Sprintf("and %d more", more), ""})
		}
	}

	listed("create", summary.GetCreated(), summary.GetCreatedCount(), func(change *automationv1.ColumnChange) string {
		essential := slices.Contains([]string{"schedule_expr", "timezone", "command_type", "command_payload", "valid_from", "valid_to"},
			change.GetColumn())

		return when(essential, when(strings.HasPrefix(change.GetColumn(), "valid_"), change.GetColumn()+" ")+change.GetAfter())
	})
	listed("change", summary.GetChanged(), summary.GetChangedCount(), func(change *automationv1.ColumnChange) string {
		return fmt.Sprintf("%s: %s → %s", change.GetColumn(), cell(change.GetBefore()), cell(change.GetAfter()))
	})

	if len(rows) > 0 {
		rows = slices.Concat(table{{"ROW", "ACTION", "JOB", "DEVICE", "NAME", "DETAIL"}}, rows, table{nil})
	}

	columns := strings.Join(list.Map(slices.Sorted(maps.Keys(summary.GetChangedColumns())), func(column string) string {
		return fmt.Sprintf("%s in %d", column, summary.GetChangedColumns()[column])
	}), ", ")

	return append(rows, details(table{
		{"Created", numberText(summary.GetCreatedCount())},
		{"Changed", numberText(summary.GetChangedCount()) + when(columns != "", " ("+columns+")")},
		{"Unchanged", numberText(summary.GetUnchangedCount())},
		{"Etag", when(dryRun, summary.GetEtag())},
	})...)
}
