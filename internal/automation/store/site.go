package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const selectSites = `SELECT id, timezone, latitude, longitude FROM automation_devices WHERE id = ANY ($1)`

// LoadSites returns the zones and locations of those of the devices that are registered, by id. It locks nothing, which is
// enough for a job that is not stored, and for an import: no device changes during one.
func LoadSites(ctx context.Context, from Sender, deviceIDs []string) (map[string]jobdef.Site, error) {
	batch := &pgx.Batch{}
	sites := collectSites(batch.Queue(selectSites, deviceIDs))

	return sites, from.Send(ctx, batch)
}

// LockSites is LoadSites for registered devices that are to get new jobs, and keeps them from moving until those are
// committed. It returns ErrImporting if somebody is changing one of them, since an import may take long over that.
func LockSites(ctx context.Context, tx *postgres.Tx, deviceIDs []string) (map[string]jobdef.Site, error) {
	if len(deviceIDs) == 0 {
		return map[string]jobdef.Site{}, nil
	}

	batch := postgres.IndexedBatch()
	sites := collectSites(batch.Queue(selectSites+` FOR SHARE SKIP LOCKED`, deviceIDs))

	err := tx.Send(ctx, batch)
	if err == nil && len(sites) < len(deviceIDs) {
		err = ErrImporting
	}

	return sites, err
}

// With sorts switched off, an ORDER BY would have each device walk the whole primary key.
var selectInheritingJobs = `
	SELECT j.* FROM unnest($1::text[]) device (id), LATERAL (
		SELECT ` + allColumns.selectList() + ` FROM automation_jobs
		WHERE device_id = device.id AND deleted_at IS NULL AND NOT one_off AND (timezone_from_device OR location_from_device)
		OFFSET 0) j`

// InheritingJobs returns the devices' jobs that take a zone or a location from them, in the order of their ids.
func InheritingJobs(ctx context.Context, from Sender, deviceIDs []string) (jobs []*jobdef.Job, err error) {
	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectInheritingJobs, deviceIDs), &jobs, allColumns.fields)

	err = from.Send(ctx, batch)

	slices.SortFunc(jobs, func(a, b *jobdef.Job) int { return cmp.Compare(a.ID, b.ID) })

	return jobs, err
}

// collectSites returns a map that is filled when the batch is sent.
func collectSites(query *pgx.QueuedQuery) map[string]jobdef.Site {
	sites := map[string]jobdef.Site{}

	query.Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows,
			func(d *devicedef.Device) []any { return []any{&d.ID, &d.Timezone, &d.Latitude, &d.Longitude} },
			func(d *devicedef.Device) { sites[d.ID] = d.Site() })
	})

	return sites
}
