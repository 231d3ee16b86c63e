package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/replica"
)

type writeOffCommand struct{ databaseFlags }

func (c *writeOffCommand) Run(ctx context.Context, terminal console) error {
	return c.withExisting(ctx, terminal, func(db *postgres.DB) error {
		if err := db.Session(ctx, func(conn *pgx.Conn) error { return requireStopped(ctx, conn) }); err != nil {
			return err
		}

		if err := db.Migrate(ctx); err != nil {
			return err
		}

		account, err := writeOff(ctx, db, terminal)
		if err != nil {
			return fmt.Errorf("%w; run this again before you start a server", err)
		}

		_, err = fmt.Fprint(terminal.out, account)

		return err
	})
}

func requireStopped(ctx context.Context, conn *pgx.Conn) error {
	if version, err := postgres.SchemaVersion(ctx, conn); err != nil {
		return err
	} else if version == 0 {
		return errors.New("the database holds no Dakik")
	}

	var serving bool

	if err := conn.QueryRow(ctx, "SELECT expires_at > now() FROM leader_lease").Scan(&serving); err != nil || !serving {
		return err
	}

	return errors.New("a server is running on this database; stop every one first")
}

// writeOff makes safe a database that has gone back in time, and says what is left for the operator to do.
func writeOff(ctx context.Context, db *postgres.DB, terminal console) (string, error) {
	done, err := replica.New(replica.Config{DB: db, Clock: clockwork.NewRealClock(), Logger: warningsTo(terminal)}).WriteOff(ctx)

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
