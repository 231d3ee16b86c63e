package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/tally"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// addRollups adds each minute's figures to that minute and to its hour.
const addRollups = `
	INSERT INTO automation_tallies (minutes, start, measure, bucket, count)
	SELECT minutes, date_bin(minutes * interval '1 minute', at, 'epoch'), measure, bucket, sum(count)
	FROM unnest($1::timestamptz[], $2::text[], $3::smallint[], $4::bigint[]) figure (at, measure, bucket, count), (VALUES (1), (60)) grain (minutes)
	GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
	ON CONFLICT (minutes, start, measure, bucket) DO UPDATE SET count = automation_tallies.count + excluded.count`

const dropMinuteRollups = `DELETE FROM automation_tallies WHERE minutes = 1 AND start < $1`

// RollupKey names one count: a bucket of a measure in a minute.
type RollupKey struct {
	Minute  time.Time
	Measure string
	Bucket  int16
}

// AddRollups adds counts to the stored ones, and drops the minutes before keepFrom. Their hours stay.
func AddRollups(ctx context.Context, from Sender, counts map[RollupKey]int64, keepFrom time.Time) error {
	keys := slices.Collect(maps.Keys(counts))

	batch := postgres.IndexedBatch()
	batch.Queue(dropMinuteRollups, keepFrom)
	batch.Queue(addRollups,
		list.Map(keys, func(key RollupKey) time.Time { return key.Minute }),
		list.Map(keys, func(key RollupKey) string { return key.Measure }),
		list.Map(keys, func(key RollupKey) int16 { return key.Bucket }),
		list.Map(keys, func(key RollupKey) int64 { return counts[key] }))

	return from.Send(ctx, batch)
}

// Rollups returns the counts of the minutes, or of the hours, that start between two instants, both included.
func Rollups(ctx context.Context, db *postgres.DB, length time.Duration, from, through time.Time) ([]*ent.Tally, error) {
	return db.Tally.Query().Where(tally.Minutes(int16(length.Minutes())), tally.StartGTE(from), tally.StartLTE(through)).All(ctx)
}
