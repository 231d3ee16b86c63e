package automationcmd

import (
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
)

// progressStep is how many rows go by between two lines of progress.
const progressStep = 10_000

// importFlags are what the imports of jobs and of devices share.
type importFlags struct {
	transfer.UploadFlags

	Etag string `placeholder:"ETAG" help:"Import only if the outcome still has this etag, which a dry run shows."`
}

type importUpdate interface {
	GetProgress() *automationv1.ImportProgress
	GetSummary() *automationv1.ImportSummary
}

// importTable says how the rows of a summary are shown.
type importTable struct {
	// heading and subject are the cells that say what a row is about. The last is its name.
	heading []string
	subject func(*automationv1.ImportedJob) []string
	// created describes one value of something that is created or left out. It is empty for one that is not shown.
	created func(*automationv1.ColumnChange) string
	// prune says that what the file leaves out is deleted.
	prune bool
	// note, unless it is nil, says what else the user should know of a summary.
	note func(*automationv1.ImportSummary)
}

// followImport notes an import's progress, and shows its summary or why the file was refused.
func followImport[Update importUpdate](server *remote.Server, updates iter.Seq2[Update, error], dryRun bool, table importTable) error {
	summary, err := awaitSummary(server, updates)

	switch {
	case err != nil && !dryRun && remote.MayHaveActed(err):
		return fmt.Errorf("%w; all of the rows were imported or none, and it is safe to import the file again", remote.CallError{Cause: err})
	case err != nil:
		return explainRejection(server.Printer, remote.CallError{Cause: err})
	}

	transfer.NoteReport(server.Printer, summary.GetReport())

	if table.note != nil {
		table.note(summary)
	}

	server.NoteDryRun(dryRun)

	return server.Show(summary, table.details(summary, dryRun))
}

// explainRejection says a wrong encoding once: it spoils every row with a Turkish letter, and those would bury the remedy.
func explainRejection(printer output.Printer, err error) error {
	for _, fault := range client.TableReport(err).GetFaults() {
		if fault.GetCause() == apiv1.TableFaultCause_TABLE_FAULT_CAUSE_WRONG_ENCODING && len(fault.GetRows()) > 0 && !printer.JSON {
			printer.Note("To fix: %s.", fault.GetRemedy())

			return fmt.Errorf("nothing was imported: %s; bad rows: %d, from row %d", fault.GetMessage(), fault.GetRowCount(), fault.GetRows()[0].GetFirst())
		}
	}

	return transfer.ExplainRejection(printer, err)
}

func awaitSummary[Update importUpdate](server *remote.Server, updates iter.Seq2[Update, error]) (*automationv1.ImportSummary, error) {
	noted := ""

	for response, err := range updates {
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
		return "Waiting for another import to finish, or for commands to go out."
	case progress.GetTotal() < progressStep:
		return ""
	default:
		return fmt.Sprintf("%s: %d of %d rows", format.Enum(progress.GetStage()), progress.GetDone()/progressStep*progressStep, progress.GetTotal())
	}
}

func (t importTable) details(summary *automationv1.ImportSummary, dryRun bool) (rows output.Table) {
	listed := func(action string, jobs []*automationv1.ImportedJob, count int32, text func(*automationv1.ColumnChange) string) {
		for _, job := range jobs {
			rows = append(rows, slices.Concat(
				[]string{format.OrDash(format.ID(int64(job.GetRow()))), action}, t.subject(job), []string{format.Join("; ", list.Map(job.GetChanges(), text)...)}))
		}

		if more := int(count) - len(jobs); more > 0 {
			rows = append(rows, slices.Concat([]string{"…", action}, make([]string, len(t.heading)-1), []string{fmt.Sprintf("and %d more", more), ""}))
		}
	}

	listed("create", summary.GetCreated(), summary.GetCreatedCount(), t.created)
	listed("change", summary.GetChanged(), summary.GetChangedCount(), func(change *automationv1.ColumnChange) string {
		return fmt.Sprintf("%s: %s → %s", change.GetColumn(), format.OrDash(change.GetBefore()), format.OrDash(change.GetAfter()))
	})

	action, total := "left out", "Left out"
	if t.prune {
		action, total = "delete", "Deleted"
	}

	listed(action, summary.GetLeftOut(), summary.GetLeftOutCount(), t.created)

	if len(rows) > 0 {
		rows = slices.Concat(output.Table{slices.Concat([]string{"ROW", "ACTION"}, t.heading, []string{"DETAIL"})}, rows, output.Table{nil})
	}

	columns := strings.Join(list.Map(slices.Sorted(maps.Keys(summary.GetChangedColumns())), func(column string) string {
		return fmt.Sprintf("%s in %d", column, summary.GetChangedColumns()[column])
	}), ", ")

	return append(rows, output.Details(output.Table{
		{"Created", format.Int(summary.GetCreatedCount())},
		{"Changed", format.Int(summary.GetChangedCount()) + format.If(columns != "", " ("+columns+")")},
		{"Unchanged", format.Int(summary.GetUnchangedCount())},
		{total, format.If(t.prune || summary.GetLeftOutCount() > 0, format.Int(summary.GetLeftOutCount()))},
		{"Etag", format.If(dryRun, summary.GetEtag())},
	})...)
}
