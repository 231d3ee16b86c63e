package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

const clockFormat = "15:04:05.000"

// rig is what every measure shares: the flags, and one PostgreSQL as dakik serve would set it up.
type rig struct {
	binary   string
	baseline string
	runs     int
	short    bool
	verbose  bool

	folder    string
	postgres  *builtin.Server
	admin     *pgx.Conn
	adminKey  string
	databases int

	// These are databases to copy. River's are by their number of jobs.
	fleets map[fleetSize]*database
	rivers map[int]*database

	// overruns counts the times in this measure that a burst fell due before it was set up.
	overruns int
}

// open starts PostgreSQL and describes it. Call close even if it fails.
func (r *rig) open(ctx context.Context) (description string, err error) {
	r.adminKey, r.fleets, r.rivers = rand.Text(), map[fleetSize]*database{}, map[int]*database{}

	if r.folder, err = os.MkdirTemp("", "dakik-bench-"); err != nil {
		return "", err
	}

	// StartTemporary would turn fsync off.
	if r.postgres, err = builtin.Start(ctx, builtin.Config{DataDir: r.folder}); err != nil {
		return "", err
	}

	if r.admin, err = pgx.Connect(ctx, r.postgres.URL()); err != nil {
		return "", err
	}

	err = r.admin.QueryRow(ctx, `SELECT format('PostgreSQL %s with fsync %s',
		split_part(current_setting('server_version'), ' ', 1), current_setting('fsync'))`).Scan(&description)

	return description, err
}

func (r *rig) close() (err error) {
	if r.admin != nil {
		err = r.admin.Close(context.Background())
	}

	if r.postgres != nil {
		err = errors.Join(err, r.postgres.Stop())
	}

	return errors.Join(err, os.RemoveAll(r.folder))
}

// logf writes a line for whoever is profiling.
func (r *rig) logf(format string, values ...any) {
	if r.verbose {
		fmt.Fprintln(os.Stderr, time.Now().Format(clockFormat), fmt.Sprintf(format, values...))
	}
}

// size is how much work a run does.
func (r *rig) size(full int) int {
	if r.short {
		return full / 10
	}

	return full
}
