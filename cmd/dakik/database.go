package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

// databaseFlags say where the data is, to the commands that need no server to reach it.
type databaseFlags struct {
	DatabaseURL string `group:"Database" placeholder:"URL" help:"PostgreSQL 15 or later. Without it, the built-in database runs."`
	DataDir     string `group:"Database" placeholder:"DIR" help:"Where the built-in database lives. Default: the user's data folder."`
	PostgresBin string `group:"Database" placeholder:"DIR" help:"The folder of PostgreSQL's programs, for the built-in database."`
}

// AfterApply refuses a --data-dir that a URL would override, since the command would act on another database than it
// names. DAKIK_DATA_DIR yields quietly: the image and the systemd unit set it as a default.
func (f *databaseFlags) AfterApply(chosen *kong.Context) error {
	named := slices.ContainsFunc(chosen.Path, func(step *kong.Path) bool { return step.Flag != nil && step.Flag.Name == "data-dir" })

	if named && f.DatabaseURL != "" {
		return errors.New("--data-dir names the built-in database, but --database-url or DAKIK_DATABASE_URL names another; give only one")
	}

	return nil
}

func (f *databaseFlags) dataDir() (string, error) {
	if f.DataDir != "" {
		return f.DataDir, nil
	}

	return builtin.DefaultDataDir()
}

func (f *databaseFlags) startDatabase(ctx context.Context, logger *slog.Logger) (*builtin.Server, error) {
	folder, err := f.dataDir()
	if err != nil {
		return nil, err
	}

	logger.Info("starting the built-in database", "folder", folder)

	return builtin.Start(ctx, builtin.Config{DataDir: folder, BinDir: f.PostgresBin, Logger: logger})
}

// withExisting is with, but it creates no built-in database, and joins one that a server is running.
func (f databaseFlags) withExisting(ctx context.Context, terminal console, work func(*postgres.DB) error) error {
	if f.DatabaseURL == "" {
		folder, err := f.dataDir()
		if err != nil {
			return err
		}

		if f.DatabaseURL, err = builtin.Find(folder); err != nil {
			return err
		}
	}

	return f.with(ctx, terminal, work)
}

// with lends work the database, and runs the built-in one meanwhile if there is no URL.
func (f databaseFlags) with(ctx context.Context, terminal console, work func(*postgres.DB) error) (err error) {
	if f.DatabaseURL == "" {
		database, startErr := f.startDatabase(ctx, warningsTo(terminal))
		if startErr != nil {
			return startErr
		}

		defer func() { err = errors.Join(err, database.Stop()) }()

		f.DatabaseURL = database.URL()
	}

	db, err := postgres.Open(ctx, f.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()

	return work(db)
}

// A lease that has only just ended proves nothing, since a follower takes it within a second.
const awaitSuccessor = "SELECT pg_sleep_until(expires_at + interval '1 second') FROM leader_lease WHERE expires_at <= now()"

// requireStopped refuses a database that a server is running on, that holds no Dakik, or that has any other mark.
func requireStopped(ctx context.Context, db *postgres.DB, excused ...postgres.Marker) error {
	return db.Session(ctx, func(conn *pgx.Conn) error {
		if version, err := postgres.SchemaVersion(ctx, conn, excused...); err != nil {
			return err
		} else if version == 0 {
			return errors.New("the database holds no Dakik")
		}

		if _, err := conn.Exec(ctx, awaitSuccessor); err != nil {
			return err
		}

		var serving bool

		err := conn.QueryRow(ctx, "SELECT expires_at + interval '1 second' > now() FROM leader_lease").Scan(&serving)
		if err != nil || !serving {
			return err
		}

		return errors.New("a server is running on this database, or was killed less than 3 s ago; stop every one first")
	})
}

// warningsTo returns the log of a command that says the rest in its own words.
func warningsTo(terminal console) *slog.Logger {
	return slog.New(slog.NewTextHandler(terminal.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
}
