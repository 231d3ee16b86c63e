package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// pastJobsCount is for how long a deleted or one-off job's labels still bring its device under a hold: longer than a
// pump that it started can run.
const pastJobsCount = 48 * time.Hour

// jobCounts is the condition for that on a job j, where $1 is that long ago.
const jobCounts = `(j.deleted_at IS NULL AND NOT j.one_off OR j.updated_at > $1)`

const (
	selectDevicesWithLabels = `SELECT id FROM automation_devices WHERE NOT retired AND labels @> $1 AND labels @> $2`
	// $2 is the scope. $3 are single labels, each of which the device or the job must have.
	selectDevicesByJobs = `
		SELECT j.device_id FROM automation_jobs j, LATERAL (SELECT * FROM automation_devices WHERE id = j.device_id OFFSET 0) d
		WHERE j.labels @> ANY ($3::jsonb[]) AND ` + jobCounts + `
			AND NOT d.retired AND d.labels @> $2 AND jsonb_build_array(d.labels, j.labels) @> to_jsonb($3::jsonb[])`
	selectNamedDevices = `SELECT id, retired FROM automation_devices WHERE id = ANY ($1) AND labels @> $2`

	// allowScans undoes part of postgres.IndexedBatch, for statements that read a whole table, or the index of labels.
	allowScans = `SELECT set_config('enable_seqscan', 'on', true), set_config('enable_bitmapscan', 'on', true),
		set_config('plan_cache_mode', 'force_custom_plan', true)`
)

// TouchedDevices returns, sorted, the devices in service that a hold touches. It repeats run.Holds's Touching.
func TouchedDevices(ctx context.Context, from Sender, h *run.Hold, now time.Time) (ids []string, err error) {
	if len(h.DeviceIDs) > 0 {
		retired, err := RetiredByDevice(ctx, from, h.DeviceIDs, h.Scope)

		return list.Filter(slices.Sorted(maps.Keys(retired)), func(id string) bool { return !retired[id] }), err
	}

	batch := &pgx.Batch{}
	batch.Queue(allowScans)
	postgres.CollectColumn(batch.Queue(selectDevicesWithLabels, labelsJSON(h.Scope), labelsJSON(h.Labels)), &ids)

	if len(h.Labels) > 0 {
		var each []string
		for key, value := range h.Labels {
			each = append(each, labelsJSON(map[string]string{key: value}))
		}

		postgres.CollectColumn(batch.Queue(selectDevicesByJobs, now.Add(-pastJobsCount), labelsJSON(h.Scope), each), &ids)
	}

	batch.QueuedQueries = append(batch.QueuedQueries, postgres.IndexedBatch().QueuedQueries...)
	err = from.Send(ctx, batch)

	slices.Sort(ids)

	return slices.Compact(ids), err
}

// RetiredByDevice says whether each of the devices is retired. It leaves out any that is not registered, or lacks the labels.
func RetiredByDevice(ctx context.Context, from Sender, ids []string, labels map[string]string) (map[string]bool, error) {
	retired := map[string]bool{}

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(selectNamedDevices, ids, labelsJSON(labels)), retired)

	return retired, from.Send(ctx, batch)
}

const selectLabelsOfJobs = `
	SELECT device.id, found.labels FROM unnest($2::text[]) device (id), LATERAL (
		SELECT DISTINCT labels FROM automation_jobs j WHERE device_id = device.id AND labels <> '{}' AND ` + jobCounts + ` OFFSET 0) found`

// HoldsTouching returns the devices, and for each the holds that touch it, of those that LoadHoldsBetween finds.
func HoldsTouching(
	ctx context.Context, from Sender, ids []string, since, until, now time.Time, doubt schedule.Doubt,
) (Devices, map[string][]*run.Hold, error) {
	type labelled struct {
		deviceID string
		labels   map[string]string
	}

	batch, jobs := postgres.IndexedBatch(), JobLabels{}
	devices := queueDevices(batch, ids)

	batch.Queue(selectLabelsOfJobs, doubt.Earliest(now).Add(-pastJobsCount), ids).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows,
			func(job *labelled) []any { return []any{&job.deviceID, &job.labels} },
			func(job *labelled) { jobs.Add(job.deviceID, job.labels) })
	})

	if err := from.Send(ctx, batch); err != nil {
		return nil, nil, err
	}

	holds, err := LoadHoldsBetween(ctx, from, devices, jobs, since, until, doubt)

	touching := make(map[string][]*run.Hold, len(devices))
	for id, d := range devices {
		touching[id] = holds.Touching(d, jobs[id])
	}

	return devices, touching, err
}

const selectLabelsInUse = `
	SELECT key || '=' || value FROM (
		SELECT labels FROM automation_devices WHERE NOT retired AND labels @> $2
		UNION
		SELECT j.labels FROM automation_jobs j JOIN automation_devices d ON d.id = j.device_id
		WHERE j.labels <> '{}' AND ` + jobCounts + ` AND NOT d.retired AND d.labels @> $2
	) used, jsonb_each_text(labels) GROUP BY 1`

// LabelsInUse returns, as key=value, every label by which a hold could touch a device that has the labels of scope.
func LabelsInUse(ctx context.Context, from Sender, scope map[string]string, now time.Time) (labels []string, err error) {
	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(selectLabelsInUse, now.Add(-pastJobsCount), labelsJSON(scope)), &labels)

	err = from.Send(ctx, batch)

	return labels, err
}

// labelsJSON gives no labels as an object, which every object contains.
func labelsJSON(labels map[string]string) string {
	if len(labels) == 0 {
		return "{}"
	}

	return convert.JSONText(labels)
}
