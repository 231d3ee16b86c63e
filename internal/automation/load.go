package automation

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// batchDevices is how many devices a statement names. Much smaller batches cost a burst half as long again.
	batchDevices = 2000
	// batchRows bounds the memory and the length of a pass whose devices have long queues.
	batchRows = 10_000
)

// sender is a transaction, or the database outside one.
type sender interface {
	Send(ctx context.Context, batch *pgx.Batch) error
}

// loadDevices reads the first of the devices: as many as fit a batch, and at least one, whole.
// Their shards must be locked.
func loadDevices(ctx context.Context, tx *postgres.Tx, ids []string, now time.Time) ([]*device, error) {
	ids = ids[:min(len(ids), batchDevices)]

	limit := batchRows
	if len(ids) == 1 {
		limit = math.MaxInt
	}

	var (
		due  []*dueJob
		runs []*run
	)

	batch := &pgx.Batch{}
	collect(batch.Queue(selectDueJobs, ids, limit, now), &due, dueJobFields)
	collect(batch.Queue(selectOpenRuns, ids, limit), &runs, openRunFields)

	if err := tx.Send(ctx, batch); err != nil {
		return nil, err
	}

	// Rows come in the order of the devices, so those before the last row's device are whole.
	switch limit {
	case len(due):
		return loadDevices(ctx, tx, ids[:max(1, slices.Index(ids, due[limit-1].DeviceID))], now)
	case len(runs):
		return loadDevices(ctx, tx, ids[:max(1, slices.Index(ids, runs[limit-1].DeviceID))], now)
	}

	devices, byID := make([]*device, len(ids)), make(map[string]*device, len(ids))
	for i, id := range ids {
		devices[i] = &device{}
		byID[id] = devices[i]
	}

	for _, job := range due {
		byID[job.DeviceID].due = append(byID[job.DeviceID].due, job)
	}

	for _, r := range runs {
		byID[r.DeviceID].runs = append(byID[r.DeviceID].runs, r)
	}

	return devices, nil
}

// loadRuns reads those of the runs that exist.
func loadRuns(ctx context.Context, from sender, ids []int64) (map[int64]*run, error) {
	var runs []*run

	batch := &pgx.Batch{}
	batch.Queue(probeIndexesOnly)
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

// collectColumn is collect for a query of one column.
func collectColumn[Value any](query *pgx.QueuedQuery, into *[]Value) {
	query.Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, pgx.RowTo[Value])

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
