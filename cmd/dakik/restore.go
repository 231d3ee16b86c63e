package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dakik-dev/dakik/internal/backup"
	"github.com/dakik-dev/dakik/internal/postgres"
)

type restoreCommand struct {
	File string `arg:"" help:"A file from dakik backup."`
	Move bool   `env:"-" help:"Carry on exactly where the backup ends. Only for one that was taken after the last server had stopped for good."`

	databaseFlags
}

func (c *restoreCommand) Run(ctx context.Context, terminal console) error {
	archive, err := backup.Open(c.File)
	if err != nil {
		return err
	}
	defer archive.Close()

	if c.Move && archive.Serving {
		return errors.New("a server was running when this backup was taken, so --move would repeat what it did afterwards; " +
			"stop every server and take another, or leave out --move")
	}

	return c.with(ctx, terminal, func(db *postgres.DB) error {
		account := "Start the server to carry on. Never start one on the old database again.\n"

		foreign, err := archive.Restore(ctx, db, func() (err error) {
			if !c.Move {
				account, err = writeOff(ctx, db, terminal)
			}

			return err
		})
		if err != nil {
			return err
		}

		if len(foreign) > 0 {
			fmt.Fprintf(terminal.err, "These tables are not Dakik's, and were left out: %s\n", printable(strings.Join(foreign, ", ")))
		}

		_, err = fmt.Fprintf(terminal.out, "Restored %s.\n\n%s", backupText(archive.Manifest), account)

		return err
	})
}
