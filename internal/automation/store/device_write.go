package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ErrDeviceChanged says that somebody else has taken an id or an address since the transaction looked.
var ErrDeviceChanged = errors.New("a device has changed since it was read")

const uniqueViolation, deadlockDetected = "23505", "40P01"

// LockDeviceForChange waits for the device's row, if it has one. It returns ErrImporting during any import, which may
// have written the id or the address, and would keep the transaction waiting with its connection.
func LockDeviceForChange(ctx context.Context, tx *postgres.Tx, id string) error {
	if locked, err := tx.TryLockShared(ctx, importLock); err != nil || !locked {
		return cmp.Or(err, ErrImporting)
	}

	tx.Queue(`SELECT FROM automation_devices WHERE id = $1 FOR NO KEY UPDATE`, id)

	return nil
}

// One statement both inserts and updates, so that rows are locked in the order of their ids.
const writeDeviceRows = `
	WITH written AS (
		INSERT INTO automation_devices AS stored (` + deviceRowColumns + `)
		SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::text[])::jsonb, unnest($4::text[]), unnest($5::text[]),
			unnest($6::float8[]), unnest($7::float8[]), unnest($8::boolean[]), unnest($9::bigint[]), unnest($10::bigint[]), $11, $11
		ON CONFLICT (id) DO UPDATE SET (name, labels, address, timezone, latitude, longitude, retired, max_silence_ns, version, updated_at) = (
			excluded.name, excluded.labels, excluded.address, excluded.timezone, excluded.latitude, excluded.longitude,
			excluded.retired, excluded.max_silence_ns, excluded.version, excluded.updated_at)
		WHERE stored.version + 1 = excluded.version
		RETURNING id, version
	), states AS (
		INSERT INTO automation_device_states (id) SELECT id FROM written WHERE version = 1
	)
	SELECT FROM written`

// WriteDevices stores new devices and the next versions of others, which must be sorted by id. It may return
// ErrDeviceChanged.
func WriteDevices(ctx context.Context, tx *postgres.Tx, devices []*devicedef.Device, now time.Time) error {
	batch := &pgx.Batch{}
	requireRows(batch.Queue(writeDeviceRows,
		list.Map(devices, func(d *devicedef.Device) string { return d.ID }),
		list.Map(devices, func(d *devicedef.Device) string { return d.Name }),
		list.Map(devices, func(d *devicedef.Device) string { return convert.JSONText(d.Labels) }),
		list.Map(devices, func(d *devicedef.Device) string { return d.Address }),
		list.Map(devices, func(d *devicedef.Device) string { return d.Timezone }),
		list.Map(devices, func(d *devicedef.Device) *float64 { return d.Latitude }),
		list.Map(devices, func(d *devicedef.Device) *float64 { return d.Longitude }),
		list.Map(devices, func(d *devicedef.Device) bool { return d.Retired }),
		list.Map(devices, func(d *devicedef.Device) int64 { return int64(d.MaxSilence) }),
		list.Map(devices, func(d *devicedef.Device) int64 { return d.Version }),
		now), len(devices), ErrDeviceChanged)

	err := tx.Send(ctx, batch)

	// Addresses cannot be taken in order as well, so two writers who want the same ones may wait for each other.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && (refusal.Code == uniqueViolation || refusal.Code == deadlockDetected) {
		return ErrDeviceChanged
	}

	return err
}

// ReleaseAddresses lets others take the devices' addresses, since their index is checked row by row and would refuse a
// swap. It does so by retiring the devices, so the transaction must go on to write each of them.
func ReleaseAddresses(tx *postgres.Tx, ids []string) {
	if len(ids) > 0 {
		tx.Queue(`UPDATE automation_devices SET retired = true WHERE id = ANY ($1)`, ids)
	}
}
