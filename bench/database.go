package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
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

// copyRows adds that many copies of each row. Changes gives some columns new values, in which copy counts from 1.
// The id is a new one unless it is among them.
func (d *database) copyRows(ctx context.Context, table string, copies int, changes map[string]string) error {
	rows, _ := d.Query(ctx, `SELECT quote_ident(attname) FROM pg_attribute
		WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`, table)

	all, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}

	var columns, values []string

	for _, name := range all {
		if name != "id" || changes[name] != "" {
			columns, values = append(columns, name), append(values, cmp.Or(changes[name], name))
		}
	}

	// The lateral join writes one whole copy after another, so that a job's runs lie as far apart as real ones do.
	return d.run(ctx, fmt.Sprintf(
		"INSERT INTO %[1]s (%s) SELECT copied.* FROM generate_series(1, %d) copy, LATERAL (SELECT %s FROM %[1]s OFFSET 0) copied",
		table, strings.Join(columns, ", "), copies, strings.Join(values, ", ")))
}

// await asks the question at intervals, each time after the settings, until the answer is true.
func (d *database) await(ctx context.Context, interval time.Duration, question string, settings ...string) error {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()

	for answer := false; !answer; {
		time.Sleep(interval)

		batch := &pgx.Batch{}
		for _, setting := range settings {
			batch.Queue(setting)
		}

		batch.Queue(question).QueryRow(func(row pgx.Row) error { return row.Scan(&answer) })

		if err := d.SendBatch(ctx, batch).Close(); err != nil {
			return fmt.Errorf("wait for %s: %w", question, err)
		}
	}

	return nil
}
