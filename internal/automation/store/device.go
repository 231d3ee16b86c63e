package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	usagedef "github.com/dakik-dev/dakik/internal/automation/usage"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// An insert that met an existing row would wait for whoever is changing it, so those are left out first.
	registerDevices = `
		WITH missing AS (
			SELECT id FROM unnest($1::text[]) wanted (id) WHERE (SELECT true FROM automation_devices WHERE id = wanted.id) IS NULL
		), added AS (
			INSERT INTO automation_devices (id, name, labels, address, timezone, created_at, updated_at)
			SELECT id, '', '{}', id, '', $2, $2 FROM missing ON CONFLICT DO NOTHING RETURNING id
		), states AS (
			INSERT INTO automation_device_states (id) SELECT id FROM added
		)
		SELECT id FROM missing EXCEPT ALL SELECT id FROM added`
	selectOwnersOfAddresses = `SELECT address, id FROM automation_devices WHERE address = ANY ($1) AND NOT retired AND id <> address`
)

// RegisterDevices registers those that are new, and says why it could not for any whose id is another's address. Call it
// once, and before locking a shard.
func RegisterDevices(ctx context.Context, tx *postgres.Tx, ids []string, now time.Time) (refused map[string]error, err error) {
	var left []string

	batch := postgres.IndexedBatch()
	postgres.CollectColumn(batch.Queue(registerDevices, slices.Compact(slices.Sorted(slices.Values(ids))), now), &left)

	if err := tx.Send(ctx, batch); err != nil || len(left) == 0 {
		return nil, err
	}

	owners, refused := map[string]string{}, map[string]error{}

	batch = &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(selectOwnersOfAddresses, left), owners)

	err = tx.Send(ctx, batch)

	for address, owner := range owners {
		refused[address] = apierror.Field(apiv1.ErrorReason_ERROR_REASON_ADDRESS_IN_USE, "device_id",
			"%s is the address of device %s; name a device by its id", address, owner)
	}

	return refused, err
}

var (
	stateOfDevice = `LEFT JOIN LATERAL (` + newest("*", "automation_device_states", "device.id") + `) state ON true`

	// Usual values are read as NULL, which costs nothing to decode.
	selectDevices = `
		SELECT device.id, state.last_seen_at, state.activities, state.hold_ids,
			coalesce(d.address, device.id), nullif(d.labels, '{}'), coalesce(d.retired, false)
		FROM unnest($1::text[]) device (id) ` + stateOfDevice + `
		LEFT JOIN LATERAL (SELECT * FROM automation_devices WHERE id = device.id OFFSET 0) d ON true`
	selectStates = `
		SELECT device.id, state.last_seen_at, state.activities, state.hold_ids,
			CASE WHEN EXISTS (SELECT FROM automation_limits) THEN (SELECT nullif(labels, '{}') FROM automation_devices WHERE id = device.id) END
		FROM unnest($1::text[]) device (id) ` + stateOfDevice
)

func stateFields(d *run.Device) []any {
	return []any{&d.ID, &d.LastSeenAt, &d.Activities, &d.HoldIDs}
}

// Devices are some devices, by id. One that is not registered has the defaults.
type Devices map[string]*run.Device

// LoadDevices reads devices without their runs.
func LoadDevices(ctx context.Context, from Sender, ids []string) (Devices, error) {
	batch := postgres.IndexedBatch()
	devices := queueDevices(batch, ids)

	return devices, from.Send(ctx, batch)
}

// queueDevices returns a map that is filled when the batch is sent.
func queueDevices(batch *pgx.Batch, ids []string) Devices {
	return collectDevices(batch.Queue(selectDevices, ids), len(ids), func(d *run.Device) []any {
		return append(stateFields(d), &d.Address, &d.Labels, &d.Retired)
	})
}

// LoadStates is LoadDevices with only what a result can change, and with the command types. It reads the labels only
// if a limit exists, which needs them.
func LoadStates(ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, ids []string) (Devices, jobdef.CommandTypes, error) {
	batch := &pgx.Batch{}
	devices := collectDevices(batch.Queue(selectStates, ids), len(ids), func(d *run.Device) []any { return append(stateFields(d), &d.Labels) })

	catalog, err := catalogs.sendWith(ctx, tx, tx.Client, batch)
	if err != nil {
		return nil, nil, err
	}

	devices.SetLimits(catalog.Limits)

	return devices, catalog.Types, nil
}

func collectDevices(query *pgx.QueuedQuery, size int, fields func(*run.Device) []any) Devices {
	devices := make(Devices, size)

	query.Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows, fields, func(d *run.Device) { devices[d.ID] = d })
	})

	return devices
}

// A heartbeat moves last_seen_at without the shard's lock.
const saveStates = `
	INSERT INTO automation_device_states AS old (id, last_seen_at, activities, active_until, hold_ids)
	SELECT id, last_seen_at, nullif(activities, '')::jsonb, active_until, nullif(hold_ids, '')::jsonb
	FROM (SELECT unnest($1::text[]), unnest($2::timestamptz[]), unnest($3::text[]), unnest($4::timestamptz[]), unnest($5::text[]))
		new (id, last_seen_at, activities, active_until, hold_ids)
	ON CONFLICT (id) DO UPDATE SET last_seen_at = greatest(old.last_seen_at, excluded.last_seen_at),
		activities = excluded.activities, active_until = excluded.active_until, hold_ids = excluded.hold_ids`

// SaveStates writes the states that have changed, and the devices' usage. Their shards must be locked, and their new runs saved.
func SaveStates(tx *postgres.Tx, devices []*run.Device) {
	var used usagedef.Changes

	for _, d := range devices {
		d.TakeUsage(&used)
	}

	SaveUsage(tx, used)

	if devices = list.Filter(devices, func(d *run.Device) bool { return d.Changed }); len(devices) == 0 {
		return
	}

	tx.Queue(saveStates,
		postgres.Array(devices, func(d *run.Device) string { return d.ID }),
		postgres.Array(devices, func(d *run.Device) pgtype.Timestamptz { return postgres.Instant(d.LastSeenAt) }),
		postgres.Array(devices, func(d *run.Device) string { return listJSON(d.Activities) }),
		postgres.Array(devices, func(d *run.Device) pgtype.Timestamptz { return postgres.Instant(d.ActiveUntil()) }),
		postgres.Array(devices, func(d *run.Device) string { return listJSON(d.HoldIDs) }))
}

// listJSON is empty for an empty list, which is stored as NULL.
func listJSON[Item any](items []Item) string {
	if len(items) == 0 {
		return ""
	}

	return convert.JSONText(items)
}
