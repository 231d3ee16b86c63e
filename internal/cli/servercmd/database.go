package servercmd

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// databaseFlags say where the data is, to the commands that need no server to reach it.
type databaseFlags struct {
	DatabaseURL string `group:"Database" placeholder:"URL" help:"PostgreSQL 15 or later. Without it, the built-in database runs."`
	DataDir     string `group:"Database" placeholder:"DIR" help:"Where the built-in database lives. Default: the user's data folder."`
	PostgresBin string `group:"Database" placeholder:"DIR" help:"The folder of PostgreSQL's programs, for the built-in database."`
}

// AfterApply rejects a --data-dir that a URL would override, since the command would act on another database than it
// names. DAKIK_DATA_DIR is overridden without an error: the image and the systemd unit set it as a default.
func (f *databaseFlags) AfterApply(parsed *kong.Context) error {
	named := slices.ContainsFunc(parsed.Path, func(step *kong.Path) bool { return step.Flag != nil && step.Flag.Name == "data-dir" })

	if named && f.DatabaseURL != "" {
		return errors.New("--data-dir names the built-in database, but --database-url or DAKIK_DATABASE_URL names another; give only one")
	}

	return nil
}

// warningLogger is the log of a command that prints its own progress.
func warningLogger(term output.Console) *slog.Logger {
	return slog.New(slog.NewTextHandler(term.Err, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func (f *databaseFlags) database() app.Database {
	return app.Database{URL: f.DatabaseURL, DataDir: f.DataDir, PostgresBin: f.PostgresBin}
}
