package postgres

import "github.com/jackc/pgx/v5"

// Gap is an SQL expression for more numbers than can have been used since the lease was last renewed. It grows with
// time, so that two restores of one backup do not share numbers either.
type Gap string

const (
	secondsSinceLease = `(SELECT greatest(0, extract(epoch FROM clock_timestamp() - expires_at))::bigint FROM leader_lease)`

	// LargeGap is for what is made in bursts, such as runs and events.
	LargeGap Gap = `(` + secondsSinceLease + ` + 10) * 100000`
	// SmallGap is for what is made more slowly, and keeps its ids short enough for people and spreadsheets.
	SmallGap Gap = `(` + secondsSinceLease + ` + 1000) * 1000`
)

// SkipIDs queues a statement that advances the tables' id sequences, so that a restored database reuses no id that
// was given out after its backup.
func SkipIDs(batch *pgx.Batch, gap Gap, tables ...string) {
	batch.Queue(`SELECT setval(ids, nextval(ids) + `+string(gap)+`)
		FROM unnest($1::text[]) name, pg_get_serial_sequence(name, 'id') ids`, tables)
}
