package store

import (
	"context"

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
