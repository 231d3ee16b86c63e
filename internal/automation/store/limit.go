package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// LimitOf returns what the rules need of a limit.
func LimitOf(row *ent.StartLimit) *run.Limit {
	return &run.Limit{
		ID: row.ID, Name: row.Name, Labels: row.Labels, GroupBy: row.GroupBy, PerDevice: row.PerDevice,
		CommandType: row.CommandType, MaxActive: row.MaxActive, MinStartGap: row.MinStartGap,
	}
}

func loadLimits(ctx context.Context, client *ent.Client) (run.Limits, error) {
	rows, err := client.StartLimit.Query().All(ctx)

	return run.IndexLimits(list.Map(rows, LimitOf)...), err
}

// LimitNames returns the names of those of the limits that exist, by id.
func LimitNames(ctx context.Context, from Sender, ids []int64) (map[int64]string, error) {
	names, batch := map[int64]string{}, &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(`SELECT id, name FROM automation_limits WHERE id = ANY ($1)`, ids), names)

	return names, from.Send(ctx, batch)
}

// SetLimits gives each of the devices those that select it.
func (devices Devices) SetLimits(limits run.Limits) {
	if limits.Count() > 0 {
		for _, d := range devices {
			d.Limits = limits.Selecting(d.Labels)
		}
	}
}

const (
	selectDevicesOfLimit = `
		SELECT count(*) FILTER (WHERE grouped), count(*) FILTER (WHERE NOT grouped), count(DISTINCT labels ->> $2) FILTER (WHERE grouped)
		FROM (SELECT labels, $2 = '' OR labels ? $2 FROM automation_devices WHERE labels @> $1::jsonb AND NOT retired) device (labels, grouped)`
	selectLoadOfLimit = `
		SELECT (SELECT count(*) FROM automation_limit_places WHERE limit_id = $1 AND ends_at > $2),
			(SELECT count(DISTINCT run_id) FROM automation_limit_waiters WHERE limit_id = $1)`
)

// LimitStatuses returns what each of the limits applies to, by id.
func LimitStatuses(ctx context.Context, from Sender, limits []*run.Limit, now time.Time) (map[int64]*automationv1.LimitStatus, error) {
	statuses, batch := map[int64]*automationv1.LimitStatus{}, &pgx.Batch{}

	for _, l := range limits {
		s := &automationv1.LimitStatus{}
		statuses[l.ID] = s

		postgres.CollectRow(batch.Queue(selectDevicesOfLimit, labelsJSON(l.Labels), l.GroupBy), &s.DeviceCount, &s.UngroupedDeviceCount, &s.GroupCount)
		postgres.CollectRow(batch.Queue(selectLoadOfLimit, l.ID, now), &s.ActiveCount, &s.WaitingCount)
	}

	err := from.Send(ctx, batch)

	for _, l := range limits {
		if s := statuses[l.ID]; l.PerDevice {
			s.GroupCount = s.GetDeviceCount()
		} else if l.GroupBy == "" {
			s.GroupCount = min(1, s.GetDeviceCount())
		}
	}

	return statuses, err
}

const selectActiveDevices = `
	SELECT id FROM automation_device_states WHERE active_until > $1
	UNION SELECT device_id FROM automation_job_runs WHERE status = 'sent' AND ` + visible

// ActiveDevices returns those that have something on, or may have.
func ActiveDevices(ctx context.Context, tx *postgres.Tx, now time.Time) (ids []string, err error) {
	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(selectActiveDevices, now), &ids)

	err = tx.Send(ctx, batch)

	return ids, err
}

const selectDevicesWaitingFor = `
	SELECT device_id FROM automation_job_runs WHERE status = 'queued' AND limit_wait ? 'aside' AND (limit_wait #>> '{group,limit_id}')::bigint = $1`

// ClearLimit deletes the places and the lines of a limit's groups, and returns the devices that have runs waiting for it.
func ClearLimit(ctx context.Context, tx *postgres.Tx, id int64) (deviceIDs []string, err error) {
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM automation_limit_places WHERE limit_id = $1`, id)
	batch.Queue(`DELETE FROM automation_limit_starts WHERE limit_id = $1 AND NOT EXISTS (SELECT FROM automation_limits WHERE id = $1)`, id)
	batch.Queue(`DELETE FROM automation_limit_wakeups WHERE limit_id = $1`, id)
	postgres.CollectColumn(batch.Queue(`DELETE FROM automation_limit_waiters WHERE limit_id = $1 RETURNING device_id`, id), &deviceIDs)
	postgres.CollectColumn(batch.Queue(selectDevicesWaitingFor, id), &deviceIDs)

	err = tx.Send(ctx, batch)

	return list.Distinct(deviceIDs), err
}
