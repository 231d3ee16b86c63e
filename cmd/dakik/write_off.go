package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/jonboulle/clockwork"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/postgres"
)

type writeOffCommand struct{ databaseFlags }

const cutShortBefore = `
An earlier write-off was cut short, and what it stopped is not listed above. Look also at:
  dakik hold list
  dakik workflow list
  dakik notification settings
`

func (c *writeOffCommand) Run(ctx context.Context, terminal console) error {
	// To go back to a database that was moved is to go back in time too.
	cured := []postgres.Marker{postgres.WritingOff, postgres.Moved}

	return c.withExisting(ctx, terminal, func(db *postgres.DB) error {
		if err := requireStopped(ctx, db, cured...); err != nil {
			return err
		}

		if err := db.Migrate(ctx, cured...); err != nil {
			return err
		}

		again, err := db.SetMarker(ctx, postgres.WritingOff)
		if err != nil {
			return err
		}

		account, err := writeOff(ctx, db, terminal)
		if err != nil {
			return fmt.Errorf("%w; run this again, since no server starts until it has finished", err)
		}

		if again {
			account += cutShortBefore
		}

		if _, err := fmt.Fprint(terminal.out, account); err != nil {
			return err
		}

		return db.ClearMarkers(ctx, cured...)
	})
}

// writeOff makes safe a database that has gone back in time, and says what is left for the operator to do.
func writeOff(ctx context.Context, db *postgres.DB, terminal console) (string, error) {
	done, err := app.New(app.Config{DB: db, Clock: clockwork.NewRealClock(), Logger: warningsTo(terminal)}).WriteOff(ctx)

	var account strings.Builder

	say := func(wanted bool, format string, args ...any) {
		if wanted {
			fmt.Fprintf(&account, format+"\n", args...)
		}
	}

	say(true, "Nothing that may have happened since the backup will happen again by itself.")
	say(done.Runs > 0, "  Open runs that were ended, outcome unknown: %d (dakik run list)", done.Runs)
	say(done.JobOccurrences > 0, "  Occurrences of jobs that were passed over, outcome unknown: %d", done.JobOccurrences)
	say(done.Executions > 0, "  Executions that wait for a redrive or a cancel: %d (dakik execution list)", done.Executions)
	say(done.WorkflowOccurrences > 0, "  Occurrences of workflows that were passed over: %d", done.WorkflowOccurrences)
	say(done.Mail.People > 0, "  People who may or may not have been mailed: %d (dakik notification list)", done.Mail.People)
	say(done.Mail.CancelledToday, "  Today's mail is cancelled, since it may have gone.")

	say(true, "\nStart the server, and make again the changes that are lost: revoked keys, holds, jobs, the blocklist. Then:")
	say(true, "  dakik hold release %d", done.HoldID)

	for _, name := range done.PausedWorkflows {
		say(true, "  dakik workflow resume %s", name)
	}

	say(done.Mail.SwitchedOff, "  dakik notification enable")

	return account.String(), err
}
