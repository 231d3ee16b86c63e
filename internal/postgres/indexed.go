package postgres

import "github.com/jackc/pgx/v5"

const probeIndexesOnly = `
	SELECT set_config(method, 'off', true)
	FROM unnest(ARRAY['enable_seqscan', 'enable_bitmapscan', 'enable_hashjoin', 'enable_mergejoin', 'enable_sort']) method`

// IndexedBatch starts a batch of hot statements. They, and the rest of their transaction, reach rows by probing
// indexes. Otherwise a plan that was cached while a table was small, or made from stale statistics, would read the
// whole table on every pass.
func IndexedBatch() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(probeIndexesOnly)

	return batch
}
