package store

import (
	"context"
	"iter"
	"time"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/device"
	"github.com/dakik-dev/dakik/ent/predicate"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const deviceRowColumns = `id, name, labels, address, timezone, latitude, longitude, retired, max_silence_ns, version, created_at, updated_at`

func deviceRowFields(d *devicedef.Device) []any {
	return []any{
		&d.ID, &d.Name, &d.Labels, &d.Address, &d.Timezone, &d.Latitude, &d.Longitude, &d.Retired, (*int64)(&d.MaxSilence),
		&d.Version, &d.CreatedAt, &d.UpdatedAt,
	}
}

// ListDevices returns the first devices, by id, that pass the filters.
func ListDevices(ctx context.Context, from Sender, limit int, filters ...predicate.Device) (devices []*devicedef.Device, err error) {
	options := append([]predicate.Device{ent.Asc(device.FieldID)}, filters...)

	batch := &pgx.Batch{}
	postgres.Collect(queueFiltered(batch, device.Table, deviceRowColumns, limit, options), &devices, deviceRowFields)

	err = from.Send(ctx, batch)

	return devices, err
}

// FindDevice returns the device that passes the filters, or nil.
func FindDevice(ctx context.Context, from Sender, filters ...predicate.Device) (*devicedef.Device, error) {
	devices, err := ListDevices(ctx, from, 1, filters...)
	if len(devices) == 0 {
		return nil, err
	}

	return devices[0], err
}

// EachDevice gives the devices that pass the filters, and last any error that cuts them short. It reads them in batches,
// so outside a transaction it keeps no connection while the caller deals with one.
func EachDevice(ctx context.Context, from Sender, filters ...predicate.Device) iter.Seq2[*devicedef.Device, error] {
	return func(yield func(*devicedef.Device, error) bool) {
		for after, more := "", true; more; {
			devices, err := ListDevices(ctx, from, BatchSize, append([]predicate.Device{device.IDGT(after)}, filters...)...)
			if err != nil {
				yield(nil, err)

				return
			}

			for _, found := range devices {
				if after = found.ID; !yield(found, nil) {
					return
				}
			}

			more = len(devices) == BatchSize
		}
	}
}

// SilentSince is the filter of the devices that have not been seen after an instant.
func SilentSince(instant time.Time) predicate.Device {
	return func(selector *entsql.Selector) {
		selector.Where(entsql.P(func(sql *entsql.Builder) {
			sql.WriteString(`NOT EXISTS (SELECT FROM automation_device_states WHERE id = r.id AND last_seen_at > `).Arg(instant).WriteString(`)`)
		}))
	}
}

// RunningAt is the filter of the devices that have an activity: a stored one, or an attempt in flight of one of the
// types that start one.
func RunningAt(now time.Time, starting []string) predicate.Device {
	return func(selector *entsql.Selector) {
		selector.Where(entsql.P(func(sql *entsql.Builder) {
			sql.WriteString(`EXISTS (SELECT FROM automation_device_states WHERE id = r.id AND (active_until > `).Arg(now).
				WriteString(` OR EXISTS (SELECT FROM automation_job_runs WHERE device_id = r.id AND status = 'sent' AND ` + visible).
				WriteString(` AND command_type = ANY (`).
				Arg(starting).WriteString(`))))`)
		}))
	}
}

const selectDeviceLabelCounts = `
	SELECT label.key, label.value, count(*) FROM automation_devices, jsonb_each_text(labels) AS label
	WHERE NOT retired AND labels @> coalesce(nullif($1::jsonb, 'null'), '{}')
	GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 1000`

// CountDeviceLabels returns the commonest labels of the devices in service within a scope, each with their number.
func CountDeviceLabels(ctx context.Context, from Sender, within scope.Scope) (labels []*automationv1.DeviceLabel, err error) {
	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectDeviceLabelCounts, convert.JSONText(within)), &labels, func(label *automationv1.DeviceLabel) []any {
		return []any{&label.Key, &label.Value, &label.DeviceCount}
	})

	err = from.Send(ctx, batch)

	return labels, err
}
