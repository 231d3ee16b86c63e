package servercmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/backup"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// Backup is the command "dakik backup".
type Backup struct {
	File string `arg:"" help:"The file to create, as in dakik.zip; - is standard output."`
	Move bool   `env:"-" help:"Take the last backup before a move. Every server must have stopped, and none starts on this database again."`

	databaseFlags
}

// Run writes the backup.
func (c *Backup) Run(ctx context.Context, term output.Console, vars kong.Vars) error {
	maintenance := app.Maintenance{Database: c.database(), Logger: warningLogger(term), Move: c.Move}

	return maintenance.Backup(ctx, vars["version"], func(write func(io.Writer) (backup.Manifest, error)) error {
		var manifest backup.Manifest

		err := c.create(term, func(out io.Writer) (err error) {
			manifest, err = write(out)
			return err
		})
		if err != nil {
			return err
		}

		fmt.Fprintf(term.Err, "Backed up %s.\n", backupText(manifest))

		return nil
	})
}

// create overwrites no file, and leaves none behind if it fails.
func (c *Backup) create(term output.Console, write func(io.Writer) error) error {
	if c.File == "-" {
		return write(term.Out)
	}

	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}

	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(c.File))
	}

	return nil
}

func backupText(manifest backup.Manifest) string {
	return fmt.Sprintf("%d rows in %d tables, as of %s", manifest.Rows(), len(manifest.Tables), manifest.TakenAt.UTC().Format(time.RFC3339))
}
