package automation

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// sender is a transaction, or the database outside one.
type sender interface {
	Send(ctx context.Context, batch *pgx.Batch) error
}

// loadRuns reads those of the runs that exist.
func loadRuns(ctx context.Context, from sender, ids []int64) (map[int64]*run, error) {
	batch := postgres.IndexedBatch()
	runs := queueLoad(batch, ids)

	return runs, from.Send(ctx, batch)
}

// queueLoad returns the map in which those of the runs that exist will be, once the batch has been sent.
func queueLoad(batch *pgx.Batch, ids []int64) map[int64]*run {
	runs := make(map[int64]*run, len(ids))

	batch.Queue(selectRunsByID, ids).Query(func(rows pgx.Rows) error {
		return scanEach(rows, runFields, func(r *run) { runs[r.ID] = r })
	})

	return runs
}

// collect has a query's rows scanned into new items when its batch is sent.
func collect[Item any](query *pgx.QueuedQuery, into *[]*Item, fields func(*Item) []any) {
	query.Query(func(rows pgx.Rows) error {
		return scanEach(rows, fields, func(item *Item) { *into = append(*into, item) })
	})
}

func scanEach[Item any](rows pgx.Rows, fields func(*Item) []any, take func(*Item)) error {
	var scanned Item

	_, err := pgx.ForEachRow(rows, fields(&scanned), func() error {
		take(new(scanned))

		scanned = *new(Item) // Or the next row's JSON would be decoded into this one's slices and maps.

		return nil
	})

	return err
}

// collectPairs is collect for a query of a key and a value.
func collectPairs[Key comparable, Value any](query *pgx.QueuedQuery, into map[Key]Value) {
	query.Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var (
				key   Key
				value Value
			)

			if err := rows.Scan(&key, &value); err != nil {
				return err
			}

			into[key] = value
		}

		return rows.Err()
	})
}
