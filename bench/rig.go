package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

// rig is what every measure shares: the flags, and one PostgreSQL as dakik serve would set it up.
type rig struct {
	binary string
	runs   int
	short  bool

	folder    string
	postgres  *builtin.Server
	admin     *pgx.Conn
	databases int
}

// open starts PostgreSQL and describes it. Call close even if it fails.
func (r *rig) open(ctx context.Context) (description string, err error) {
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

// newDatabase returns the URL of an empty database.
func (r *rig) newDatabase(ctx context.Context) (string, error) {
	address, err := url.Parse(r.postgres.URL())
	if err != nil {
		return "", err
	}

	r.databases++
	name := fmt.Sprint("bench_", r.databases)
	address.Path = "/" + name

	_, err = r.admin.Exec(ctx, "CREATE DATABASE "+name)

	return address.String(), err
}

// size is how much work a run does.
func (r *rig) size(full int) int {
	if r.short {
		return full / 10
	}

	return full
}
