package store

import (
	"context"

	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	selectDevicesLabelled = `SELECT id, true FROM automation_devices WHERE id = ANY ($1) AND labels @> coalesce($2::jsonb, '{}')`
	selectRunsLabelled    = `
		SELECT r.id, true FROM automation_job_runs r
		WHERE r.id = ANY ($1) AND (SELECT labels @> coalesce($2::jsonb, '{}') FROM automation_devices WHERE id = r.device_id)`
)

// DevicesLabelled returns the set of those of the devices that are registered and have all of the labels.
func DevicesLabelled(ctx context.Context, from Sender, ids []string, labels map[string]string) (map[string]bool, error) {
	return selectLabelled(ctx, from, selectDevicesLabelled, ids, labels)
}

// RunsOfDevicesLabelled returns the set of those of the runs whose devices have all of the labels.
func RunsOfDevicesLabelled(ctx context.Context, from Sender, ids []int64, labels map[string]string) (map[int64]bool, error) {
	return selectLabelled(ctx, from, selectRunsLabelled, ids, labels)
}

func selectLabelled[ID comparable](
	ctx context.Context, from Sender, statement string, ids []ID, labels map[string]string,
) (map[ID]bool, error) {
	found := make(map[ID]bool, len(ids))

	batch := postgres.IndexedBatch()
	postgres.CollectPairs(batch.Queue(statement, ids, labels), found)

	return found, from.Send(ctx, batch)
}
