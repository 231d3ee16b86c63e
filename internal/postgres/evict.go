package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const evictStalled = `
	SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
	WHERE pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE wait_event_type = 'Lock')
		AND datname = current_database() AND usename = current_user AND application_name = 'dakik'
		AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
		AND state_change < clock_timestamp() - interval '2 s'`

// EvictStalled ends the sessions that hold up others while they wait for a frozen replica in the middle of a
// statement, and returns how many there were. The idle timeout sees only those that wait between two statements.
func (db *DB) EvictStalled(ctx context.Context) (evicted int, err error) {
	batch := &pgx.Batch{}
	batch.Queue(evictStalled).QueryRow(func(row pgx.Row) error { return row.Scan(&evicted) })

	err = db.reserved.Send(ctx, batch)

	return evicted, err
}
