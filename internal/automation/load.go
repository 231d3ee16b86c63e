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
	var runs []*run

	batch := postgres.IndexedBatch()
	collect(batch.Queue(selectRunsByID, ids), &runs, runFields)

	if err := from.Send(ctx, batch); err != nil {
		return nil, err
	}

	byID := make(map[int64]*run, len(runs))
	for _, r := range runs {
		byID[r.ID] = r
	}

	return byID, nil
}

// collect has a query's rows scanned into new items when its batch is sent.
func collect[Item any](query *pgx.QueuedQuery, into *[]*Item, fields func(*Item) []any) {
	query.Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Item, error) {
			item := new(Item)

			return item, row.Scan(fields(item)...)
		})

		return err
	})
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
