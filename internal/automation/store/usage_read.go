package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/scope"
	usagedef "github.com/dakik-dev/dakik/internal/automation/usage"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// UsageQuery says what to sum. An empty filter passes all.
type UsageQuery struct {
	// Until must not be in the future.
	From, Until time.Time
	// StartedBefore is Until for the runs and the outputs, which count when they begin.
	StartedBefore time.Time

	DeviceID, CommandType string
	Labels                map[string]string
	Scope                 scope.Scope
	// GroupBy is a label's key. Without one, each device is its own group.
	GroupBy string
}

// GroupedDevice is a device, and the group in which it is summed.
type GroupedDevice struct{ ID, Group string }

// The order is that of usage.Key.
const selectGroupedDevices = `
	SELECT id, name FROM (
		SELECT id, (CASE WHEN $1 = '' THEN id ELSE coalesce(labels ->> $1, '') END) COLLATE "C" AS name FROM automation_devices
		WHERE ($2 = '' OR id = $2) AND ($3 = 'null' OR labels @> $3::jsonb) AND ($4 = 'null' OR labels @> $4::jsonb)) device
	WHERE name >= $5 ORDER BY name, id`

// DevicesToSum returns the devices that the query selects in the order of their groups, from firstGroup on.
func DevicesToSum(ctx context.Context, from Sender, query UsageQuery, firstGroup string) (devices []*GroupedDevice, err error) {
	batch := &pgx.Batch{}
	batch.Queue(allowScans)
	postgres.Collect(
		batch.Queue(selectGroupedDevices, query.GroupBy, query.DeviceID, convert.JSONText(query.Labels), convert.JSONText(query.Scope), firstGroup),
		&devices, func(d *GroupedDevice) []any { return []any{&d.ID, &d.Group} })

	err = from.Send(ctx, batch)

	return devices, err
}

// range_agg merges the records of one target where they overlap.
const selectUsage = `
	SELECT device.id, total.* FROM unnest($1::text[]) device (id), LATERAL (
		WITH records AS MATERIALIZED (
			SELECT command_type, target, confirmed, confirmed_until, counted, outputs, started_at >= $2 AS began,
				tstzrange(started_at, ends_at) * tstzrange($2, $3) AS span
			FROM automation_usage
			WHERE device_id = device.id AND ends_at >= $2 AND started_at < $4 AND ($5 = '' OR command_type = $5)
				AND (started_at >= $2 OR ends_at > $2) AND (counted OR outputs IS NOT NULL)
		), targets AS (
			SELECT command_type, count(*) FILTER (WHERE began AND counted) AS runs,
				coalesce(range_agg(span * tstzrange(NULL, confirmed_until)) FILTER (WHERE confirmed), '{}') AS known,
				range_agg(span) FILTER (WHERE NOT confirmed OR confirmed_until IS NOT NULL) AS possible
			FROM records GROUP BY command_type, target
		)
		SELECT command_type,
			coalesce(sum((SELECT sum(extract(epoch FROM upper(part) - lower(part))) FROM unnest(known) part)), 0)::float8,
			coalesce(sum((SELECT sum(extract(epoch FROM upper(part) - lower(part))) FROM unnest(possible - known) part)), 0)::float8,
			sum(runs)::bigint,
			(SELECT jsonb_object_agg(key, sum) FROM (
				SELECT key, sum(value::numeric) FROM records, jsonb_each(outputs)
				WHERE began AND outputs IS NOT NULL AND records.command_type = targets.command_type GROUP BY key) sums)
		FROM targets GROUP BY command_type) total`

// SumUsage returns the sums of up to BatchSize devices, each of which is its own group.
func SumUsage(ctx context.Context, from Sender, query UsageQuery, deviceIDs []string) (sums []*usagedef.Sum, err error) {
	batch := postgres.IndexedBatch()
	batch.Queue(`SELECT set_config('enable_sort', 'on', true), set_config('jit', 'off', true)`)
	postgres.Collect(batch.Queue(selectUsage, deviceIDs, query.From, query.Until, query.StartedBefore, query.CommandType), &sums,
		func(s *usagedef.Sum) []any {
			return []any{&s.Group, &s.CommandType, &s.Seconds, &s.UnconfirmedSeconds, &s.Runs, &s.Outputs}
		})

	err = from.Send(ctx, batch)

	return sums, err
}
