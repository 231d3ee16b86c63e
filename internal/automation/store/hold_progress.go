package store

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// unconfirmed is a condition on the run r and the hold h. A command that has failed counts as confirmed if somebody has sent the same
// again before the hold's end, and the device has acknowledged that. A hold's commands may be dated back, so scheduled_at alone
// does not say which came later.
const unconfirmed = `r.hold_id = h.id AND r.safe AND r.status <> 'acked' AND CASE WHEN r.status <> 'failed' THEN true ELSE NOT EXISTS (
	SELECT FROM automation_jobs j, LATERAL (
		SELECT FROM automation_job_runs WHERE job_id = j.id AND status = 'acked' AND command_type = r.command_type
			AND command_payload = r.command_payload AND scheduled_at > r.scheduled_at AND created_at > r.created_at
			AND scheduled_at <= (SELECT least(until, released_at, 'infinity') FROM automation_holds WHERE id = r.hold_id) LIMIT 1) later
	WHERE j.device_id = r.device_id AND j.command_type = r.command_type OFFSET 0) END`

// These select from what the hold h has not had confirmed: its runs, through their partial index, and the devices that it
// has yet to reach. $2 limits both to some devices, unless it is NULL.
const (
	among           = `($2::text[] IS NULL OR device_id IN (SELECT unnest($2::text[])))`
	unconfirmedRuns = `FROM automation_job_runs r WHERE ` + unconfirmed + ` AND ` + among
	unreached       = `FROM automation_hold_batches, jsonb_array_elements_text(device_ids) device_id WHERE hold_id = h.id AND ` + among
)

// One statement, so that no device is counted twice or not at all as it moves from a batch to its runs.
const selectProgress = `
	SELECT h.id, greatest(0, commanded.count - open.count - open.failed), open.count + (SELECT count(*) FROM (SELECT DISTINCT device_id ` + unreached + `) device), open.failed
	FROM automation_holds h, LATERAL (
		SELECT count(*) FILTER (WHERE NOT failed), count(*) FILTER (WHERE failed)
		FROM (SELECT bool_or(status = 'failed') ` + unconfirmedRuns + ` GROUP BY device_id) device (failed)
	) open (count, failed), LATERAL (
		SELECT CASE WHEN $2::text[] IS NULL THEN h.commanded_count ELSE (
			SELECT count(*) FROM automation_device_states WHERE id = ANY ($2) AND hold_ids @> to_jsonb(h.id)) END
	) commanded (count)
	WHERE h.id = ANY ($1)`

// HoldProgress returns that of each of the holds, among some devices or, with nil, all. A device that has refused one
// command counts as failed at once, even if another is still being tried.
func HoldProgress(ctx context.Context, from Sender, holdIDs []int64, deviceIDs []string) (map[int64]*automationv1.HoldProgress, error) {
	type counts struct {
		holdID                     int64
		confirmed, pending, failed int32
	}

	var rows []*counts

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectProgress, holdIDs, deviceIDs), &rows, func(c *counts) []any {
		return []any{&c.holdID, &c.confirmed, &c.pending, &c.failed}
	})

	err := from.Send(ctx, batch)

	progress := make(map[int64]*automationv1.HoldProgress, len(rows))
	for _, c := range rows {
		progress[c.holdID] = &automationv1.HoldProgress{Confirmed: c.confirmed, Pending: c.pending, Failed: c.failed}
	}

	return progress, err
}

const selectUnconfirmed = `
	SELECT DISTINCT ON (device_id) device_id, run_ids FROM (VALUES ($1::bigint)) h (id), LATERAL (
		(SELECT device_id, array_agg(id ORDER BY id) ` + unconfirmedRuns + ` AND device_id > $3 GROUP BY device_id ORDER BY device_id LIMIT $4)
		UNION ALL
		SELECT device_id, NULL ` + unreached + ` AND device_id > $3
	) unconfirmed (device_id, run_ids)
	ORDER BY device_id, run_ids LIMIT $4`

// Unconfirmed is a device that has not confirmed a hold's commands, with their runs.
type Unconfirmed struct {
	DeviceID string
	RunIDs   []int64
}

// UnconfirmedDevices returns the first after some id, among some devices or, with nil, all.
func UnconfirmedDevices(ctx context.Context, from Sender, holdID int64, deviceIDs []string, after string, limit int) (found []*Unconfirmed, err error) {
	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectUnconfirmed, holdID, deviceIDs, after, limit), &found,
		func(u *Unconfirmed) []any { return []any{&u.DeviceID, &u.RunIDs} })

	err = from.Send(ctx, batch)

	return found, err
}
