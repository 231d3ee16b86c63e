package store

import (
	"context"

	"github.com/dakik-dev/dakik/internal/postgres"
)

const selectDevicesAt = `SELECT address, id FROM automation_devices WHERE address = ANY ($1) AND NOT retired`

// DevicesAt maps each of the addresses that a device in service has to that device's id.
func DevicesAt(ctx context.Context, from Sender, addresses []string) (map[string]string, error) {
	ids := map[string]string{}

	batch := postgres.IndexedBatch()
	postgres.CollectPairs(batch.Queue(selectDevicesAt, addresses), ids)

	return ids, from.Send(ctx, batch)
}
