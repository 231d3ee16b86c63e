package postgres

import "github.com/jackc/pgx/v5"

const probeIndexesOnly = `
	SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
		set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
		set_config('enable_sort', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`

// IndexedBatch starts a batch of hot statements. They, and the rest of their transaction, reach rows by probing
// indexes. Otherwise a plan that was cached while a table was small, or made from stale statistics, would read the
// whole table on every pass. They are also planned only once, since for a few rows planning costs more than running.
//
// An UPDATE cannot name its join order, so it joins its new values by `id BETWEEN new.id AND new.id`. An equality
// would let the planner walk the whole primary key of a table that it takes for empty.
func IndexedBatch() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(probeIndexesOnly)

	return batch
}
