package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/internal/api/convert"
	usagedef "github.com/dakik-dev/dakik/internal/automation/usage"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	intoUsage = `INSERT INTO automation_usage AS old (id, device_id, command_type, target, started_at, ends_at, confirmed, counted, outputs)`

	// A record that is written again keeps its stop, unless a later attempt has started it anew.
	keptStop         = `CASE WHEN old.stopped_at >= excluded.started_at THEN old.stopped_at END`
	saveUsageRecords = intoUsage + `
		SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::text[]), unnest($4::text[]), unnest($5::timestamptz[]),
			unnest($6::timestamptz[]), unnest($7::boolean[]), unnest($8::boolean[]), nullif(unnest($9::text[]), '')::jsonb
		ON CONFLICT (id) DO UPDATE SET started_at = excluded.started_at, stopped_at = ` + keptStop + `,
			ends_at = CASE WHEN old.confirmed_until IS NULL THEN least(excluded.ends_at, ` + keptStop + `) ELSE old.ends_at END,
			confirmed = excluded.confirmed, counted = excluded.counted, outputs = excluded.outputs`

	ofStop = `device_id = stop.device_id AND counted AND target = stop.targets::jsonb ->> command_type`

	// An unconfirmed record is marked even if it is over, since a late success may yet move it to a later attempt. One
	// without an end is ended even if a clock that was ahead has dated it after the stop.
	saveUsageStops = `
		UPDATE automation_usage u SET stopped_at = greatest(u.started_at, ended.at), ends_at = greatest(u.started_at, least(u.ends_at, ended.at))
		FROM (
			SELECT record.id, min(stop.at) AS at FROM (
				SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::timestamptz[]), unnest($4::timestamptz[]), unnest($5::boolean[])
			) stop (device_id, targets, sent_at, at, latest), LATERAL (
				SELECT id FROM automation_usage WHERE ` + ofStop + `
					AND ends_at > stop.at - interval '24 hours' AND (ends_at > stop.at OR NOT confirmed)
					AND (started_at <= stop.sent_at OR stop.latest AND ends_at > '9000-01-01')
					AND coalesce(stopped_at > stop.at, true) OFFSET 0) record
			GROUP BY record.id) ended
		WHERE u.id BETWEEN ended.id AND ended.id`

	// The activity may have run out by itself shortly before its stop.
	saveStopOutputs = intoUsage + `
		SELECT stop.id, stop.device_id, coalesce(start.command_type, (SELECT min(name) FROM jsonb_object_keys(stop.targets::jsonb) name)), '',
			coalesce(start.started_at, stop.sent_at), coalesce(start.started_at, stop.sent_at), true, false, stop.outputs::jsonb
		FROM (
			SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::text[]), unnest($4::timestamptz[]), unnest($5::text[])
		) stop (id, device_id, targets, sent_at, outputs) LEFT JOIN LATERAL (
			SELECT command_type, started_at FROM automation_usage WHERE ` + ofStop + `
				AND ends_at > stop.sent_at - interval '1 hour' AND started_at <= stop.sent_at
			ORDER BY ends_at DESC, started_at DESC LIMIT 1) start ON true
		ON CONFLICT (id) DO UPDATE SET outputs = excluded.outputs`

	saveLateStarts = `
		UPDATE automation_usage u SET confirmed_until = u.stopped_at, stopped_at = NULL,
			ends_at = coalesce(u.stopped_at + nullif(late.seconds, 0) * interval '1 second', '9999-01-01 00:00Z')
		FROM (SELECT unnest($1::bigint[]), unnest($2::float8[])) late (id, seconds)
		WHERE u.id BETWEEN late.id AND late.id AND u.stopped_at = u.ends_at AND u.confirmed_until IS NULL`
)

// SaveUsage writes the changes of devices whose shards are locked. Writing them twice is harmless.
func SaveUsage(tx *postgres.Tx, changes usagedef.Changes) {
	if records := changes.Records; len(records) > 0 {
		tx.Queue(saveUsageRecords,
			postgres.Array(records, func(r usagedef.Record) int64 { return r.RunID }),
			postgres.Array(records, func(r usagedef.Record) string { return r.DeviceID }),
			postgres.Array(records, func(r usagedef.Record) string { return r.CommandType }),
			fullArray(records, func(r usagedef.Record) string { return r.Target }),
			instants(records, func(r usagedef.Record) time.Time { return r.StartedAt }),
			instants(records, func(r usagedef.Record) time.Time { return r.EndsAt }),
			fullArray(records, func(r usagedef.Record) bool { return r.Confirmed }),
			fullArray(records, func(r usagedef.Record) bool { return r.Counted }),
			postgres.Array(records, func(r usagedef.Record) string { return numbersJSON(r.Outputs) }))
	}

	if stops := changes.Stops; len(stops) > 0 {
		tx.Queue(saveUsageStops,
			postgres.Array(stops, func(s usagedef.Stop) string { return s.DeviceID }),
			postgres.Array(stops, func(s usagedef.Stop) string { return convert.JSONText(s.Targets) }),
			instants(stops, func(s usagedef.Stop) time.Time { return s.SentAt }),
			instants(stops, func(s usagedef.Stop) time.Time { return s.At }),
			fullArray(stops, func(s usagedef.Stop) bool { return s.Latest }))
	}

	if outputs := changes.StopOutputs; len(outputs) > 0 {
		tx.Queue(saveStopOutputs,
			postgres.Array(outputs, func(o usagedef.StopOutput) int64 { return o.RunID }),
			postgres.Array(outputs, func(o usagedef.StopOutput) string { return o.DeviceID }),
			postgres.Array(outputs, func(o usagedef.StopOutput) string { return convert.JSONText(o.Targets) }),
			instants(outputs, func(o usagedef.StopOutput) time.Time { return o.SentAt }),
			postgres.Array(outputs, func(o usagedef.StopOutput) string { return numbersJSON(o.Outputs) }))
	}

	if starts := changes.LateStarts; len(starts) > 0 {
		tx.Queue(saveLateStarts,
			postgres.Array(starts, func(s usagedef.LateStart) int64 { return s.RunID }),
			fullArray(starts, func(s usagedef.LateStart) float64 { return s.Duration.Seconds() }))
	}
}

// fullArray is postgres.Array for a column in which a zero value is not NULL.
func fullArray[Item, Value any](items []Item, value func(Item) Value) pgtype.FlatArray[Value] {
	return list.Map(items, value)
}

func instants[Item any](items []Item, at func(Item) time.Time) pgtype.FlatArray[pgtype.Timestamptz] {
	return fullArray(items, func(item Item) pgtype.Timestamptz { return pgtype.Timestamptz{Time: at(item), Valid: true} })
}

// numbersJSON is empty for no numbers, which are stored as NULL.
func numbersJSON(numbers map[string]float64) string {
	if numbers == nil {
		return ""
	}

	return convert.JSONText(numbers)
}

const (
	// The others that were dated in the future keep their dates: the clock may have been right then, and be wrong now.
	rewindUsageStarts = `
		UPDATE automation_usage u SET started_at = activity.started_at,
			ends_at = CASE WHEN u.ends_at > '9000-01-01' THEN u.ends_at ELSE activity.started_at + (u.ends_at - u.started_at) END
		FROM automation_device_states state, jsonb_to_recordset(state.activities) activity (run_id bigint, started_at timestamptz)
		WHERE state.active_until > $1 AND u.id BETWEEN activity.run_id AND activity.run_id
			AND u.started_at > $2 AND activity.started_at <= $2 AND u.stopped_at IS NULL`

	rewindUsageStops = `
		UPDATE automation_usage SET stopped_at = $1, ends_at = $1 WHERE id = ANY (ARRAY(
			SELECT record.id FROM automation_device_states state, LATERAL (
				SELECT id FROM automation_usage WHERE device_id = state.id AND ends_at > $2 AND started_at <= $1 AND stopped_at > $2 OFFSET 0) record))`
)

// RewindUsage has the records follow the activities that have been rewound, and ends now those whose stop is dated after
// postdated.
func RewindUsage(ctx context.Context, db *postgres.DB, now, postdated time.Time) error {
	batch := postgres.IndexedBatch()
	batch.Queue(rewindUsageStarts, now, postdated)
	batch.Queue(rewindUsageStops, now, postdated)

	return db.Tx(ctx, func(tx *postgres.Tx) error { return tx.Send(ctx, batch) })
}

// Ids rise with time, so the walk ends at the first stretch in which nothing is old enough.
const purgeUsage = `
	WITH stretch AS (
		SELECT id, started_at, ends_at FROM automation_usage WHERE id > $2 ORDER BY id LIMIT 5000
	), deleted AS (
		DELETE FROM automation_usage WHERE id = ANY (ARRAY(SELECT id FROM stretch WHERE ends_at < $1))
	)
	SELECT max(id) FILTER (WHERE started_at < $1) FROM stretch`

// PurgeUsage deletes the records that ended before cutoff.
func PurgeUsage(ctx context.Context, db *postgres.DB, cutoff time.Time) error {
	for after := new(int64(0)); after != nil; {
		batch := postgres.IndexedBatch()
		postgres.CollectRow(batch.Queue(purgeUsage, cutoff, *after), &after)

		if err := db.Tx(ctx, func(tx *postgres.Tx) error { return tx.Send(ctx, batch) }); err != nil {
			return err
		}
	}

	return nil
}
