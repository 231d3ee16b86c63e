package servercmd

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// WriteOff is the command "dakik write-off".
type WriteOff struct{ databaseFlags }

// Run writes the database off, and prints what is left for the operator to do.
func (c *WriteOff) Run(ctx context.Context, term output.Console) error {
	maintenance := app.Maintenance{Database: c.database(), Logger: warningLogger(term)}

	return maintenance.WriteOff(ctx, func(done app.WrittenOff) error {
		_, err := io.WriteString(term.Out, writeOffText(done))
		return err
	})
}

func writeOffText(done app.WrittenOff) string {
	var text strings.Builder

	printIf := func(wanted bool, line string, args ...any) {
		if wanted {
			fmt.Fprintf(&text, line+"\n", args...)
		}
	}

	printIf(true, "Nothing that may have happened since the backup will happen again by itself.")
	printIf(done.Runs > 0, "  Open runs that were ended, outcome unknown: %d (dakik run list)", done.Runs)
	printIf(done.JobOccurrences > 0, "  Occurrences of jobs that were passed over, outcome unknown: %d", done.JobOccurrences)
	printIf(done.Executions > 0, "  Executions that wait for a redrive or a cancel: %d (dakik execution list)", done.Executions)
	printIf(done.WorkflowOccurrences > 0, "  Occurrences of workflows that were passed over: %d", done.WorkflowOccurrences)
	printIf(done.BulkOperations > 0, "  Bulk operations that were stopped: %d", done.BulkOperations)
	printIf(done.Mail.People > 0, "  People who may or may not have been mailed: %d (dakik notification list)", done.Mail.People)
	printIf(done.Mail.CancelledToday, "  Today's mail is cancelled, since it may have gone.")

	printIf(true, "\nAny pump may be on, so the server will begin with an emergency stop of every device.")
	printIf(true, "Start it, and make again the changes that are lost: revoked keys, holds, jobs, the blocklist.")
	printIf(true, "Check the devices that have not confirmed: dakik hold unconfirmed %d. Then:", done.HoldID)

	for _, command := range format.ResumeCommands(done.HoldID, done.PausedWorkflows, done.Mail.SwitchedOff) {
		printIf(true, "  %s", command)
	}

	return text.String()
}
