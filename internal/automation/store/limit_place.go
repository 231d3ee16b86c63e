package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// The runs in flight to the devices, and those of their places that have ended but may yet act. IS NOT NULL would let the
// planner read the whole index of wake-ups.
const selectRunsOfPlaces = selectRuns + `(ARRAY(
		SELECT own.id FROM unnest($1::text[]) device (id), LATERAL (
			SELECT id ` + inFlightToDevice + ` UNION ALL SELECT run_id FROM automation_limit_places WHERE device_id = device.id OFFSET 0) own))
	AND status <> 'queued' AND num_nulls(wake_at) = 0`

// ReadForPlaces returns devices whose shards are locked, with what run.Device's Places needs.
func ReadForPlaces(ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, deviceIDs []string) (Devices, jobdef.CommandTypes, error) {
	var runs []*run.Run

	batch := &pgx.Batch{}
	devices := queueDevices(batch, deviceIDs)
	postgres.Collect(batch.Queue(selectRunsOfPlaces, deviceIDs), &runs, runFields)

	catalog, err := catalogs.sendWith(ctx, tx, tx.Client, batch)
	if err != nil {
		return nil, nil, err
	}

	for _, r := range runs {
		devices[r.DeviceID].Runs = append(devices[r.DeviceID].Runs, r)
	}

	devices.SetLimits(catalog.Limits)

	return devices, catalog.Types, nil
}

const insertPlaces = `
	INSERT INTO automation_limit_places (limit_id, group_key, device_id, command_type, run_id, started_at, ends_at)
	SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::text[]), unnest($4::text[]), unnest($5::bigint[]),
		unnest($6::timestamptz[]), unnest($7::timestamptz[])`

// ReplacePlaces writes all the places of some devices.
func ReplacePlaces(tx *postgres.Tx, deviceIDs []string, places []run.Place) {
	tx.Queue(`DELETE FROM automation_limit_places WHERE device_id = ANY ($1)`, deviceIDs)

	if len(places) > 0 {
		tx.Queue(insertPlaces, append(groupArrays(list.Map(places, func(p run.Place) column.Group { return p.Group })),
			list.Map(places, func(p run.Place) string { return p.DeviceID }),
			list.Map(places, func(p run.Place) string { return p.CommandType }),
			list.Map(places, func(p run.Place) int64 { return p.RunID }),
			list.Map(places, func(p run.Place) time.Time { return p.StartedAt }),
			list.Map(places, func(p run.Place) time.Time { return p.EndsAt }))...)
	}
}

// The trigger that checks a start watches only updates, so that a restore can insert any row.
const (
	insertStarts = `
		INSERT INTO automation_limit_starts (limit_id, group_key, run_id, sent_at)
		SELECT unnest($1::bigint[]), unnest($2::text[]), 0, 'epoch' ON CONFLICT DO NOTHING`
	updateStarts = `
		UPDATE automation_limit_starts s SET run_id = new.run_id, sent_at = $4
		FROM (SELECT found.id, run_id FROM unnest($1::bigint[], $2::text[], $3::bigint[]) g (limit_id, group_key, run_id), LATERAL (
			SELECT id FROM automation_limit_starts WHERE ` + ofGroup + ` OFFSET 0) found) new
		WHERE s.id BETWEEN new.id AND new.id`
)

// RecordStarts notes the latest start of each group that has had one. Call it once their places have been written: the database
// then refuses the transaction if a group has too many, or its start before was too recent.
func RecordStarts(tx *postgres.Tx, groups []*run.Group, now time.Time) {
	if groups = list.Filter(groups, func(g *run.Group) bool { return g.Started != nil }); len(groups) == 0 {
		return
	}

	tx.Queue(insertStarts, groupArrays(KeysOf(groups))...)
	tx.Queue(updateStarts, append(groupArrays(KeysOf(groups)), list.Map(groups, func(g *run.Group) int64 { return g.Started.ID }), now)...)
}
