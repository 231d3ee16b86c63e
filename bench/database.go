package main

import (
	"context"
	"fmt"
	"net/url"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"
)

// database is one contender's database, with a pool for setting it up and checking it.
type database struct {
	*pgxpool.Pool

	rig       *rig
	name, url string
}

// newDatabase makes a copy of original, or an empty database if that is nil.
func (r *rig) newDatabase(ctx context.Context, original *database) (*database, error) {
	address, err := url.Parse(r.postgres.URL())
	if err != nil {
		return nil, err
	}

	r.databases++
	name := fmt.Sprint("bench_", r.databases)
	address.Path = "/" + name

	create := "CREATE DATABASE " + name

	if original != nil {
		// Nobody may be connected to a database while it is copied.
		original.Reset()

		create += " TEMPLATE " + original.name
	}

	if _, err := r.admin.Exec(ctx, create); err != nil {
		return nil, err
	}

	pool, err := pgxpool.New(ctx, address.String())

	return &database{Pool: pool, rig: r, name: name, url: address.String()}, err
}

// drop keeps the database's autovacuum and unwritten pages from weighing on the next run.
func (d *database) drop() {
	d.Close()

	if _, err := d.rig.admin.Exec(context.Background(), "DROP DATABASE "+d.name+" WITH (FORCE)"); err != nil {
		fmt.Fprintln(os.Stderr, "bench: drop a database:", err)
	}
}

// run sends each statement in a transaction of its own.
func (d *database) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := d.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}

	return nil
}

// rest leaves the database as some quiet hours would: vacuumed, analysed and written out.
func (d *database) rest(ctx context.Context) error {
	return d.run(ctx, "VACUUM ANALYZE", "CHECKPOINT")
}
