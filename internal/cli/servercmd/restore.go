package servercmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// Restore is the command "dakik restore".
type Restore struct {
	File string `arg:"" help:"A file from dakik backup; - is standard input."`
	Move bool   `env:"-" help:"Carry on exactly where the backup ends. Only for a file from backup --move, and only once."`

	databaseFlags
}

// Run restores the file, and prints what is left for the operator to do.
func (c *Restore) Run(ctx context.Context, term output.Console) error {
	if c.File != "-" {
		return c.restore(ctx, term, c.File)
	}

	// A zip file is read from its end.
	spool, err := os.CreateTemp("", "dakik-stdin-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())

	_, err = io.Copy(spool, term.In)
	if err := errors.Join(err, spool.Close()); err != nil {
		return err
	}

	return c.restore(ctx, term, spool.Name())
}

func (c *Restore) restore(ctx context.Context, term output.Console, path string) error {
	maintenance := app.Maintenance{Database: c.database(), Logger: warningLogger(term), Move: c.Move}

	return maintenance.Restore(ctx, path, func(done app.Restored) error {
		if len(done.ForeignTables) > 0 {
			fmt.Fprintf(term.Err, "These tables are not Dakik's, and were left out: %s\n", output.Escape(strings.Join(done.ForeignTables, ", ")))
		}

		next := "Start the server to carry on. Never restore this file with --move again.\n"
		if !c.Move {
			next = writeOffText(done.WrittenOff)
		}

		_, err := fmt.Fprintf(term.Out, "Restored %s.\n\n%s", backupText(done.Manifest), next)

		return err
	})
}
