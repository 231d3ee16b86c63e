package store

import (
	"context"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// The devices of an execution's commands are those of its transitions, and that of the attempt in progress.
const selectCommandedDevices = `
	SELECT id, array_remove(array(
		SELECT command->>'device_id' FROM workflow_transitions WHERE execution_id = e.id AND command IS NOT NULL
		UNION ALL
		SELECT progress->'command'->>'device_id' WHERE e.run_id > 0), NULL)
	FROM workflow_executions e`

const (
	selectCommandedByID = selectCommandedDevices + ` WHERE id = ANY ($1)`
	// No index has the running executions, since every step would pay for it. So this walks the primary key.
	selectCommandedByStoppable = selectCommandedDevices + ` WHERE id > $1 AND status = ANY ('{running,held}') ORDER BY id LIMIT $2`
)

// CommandedDevices returns the devices that each of the executions has commanded.
func CommandedDevices(ctx context.Context, tx *postgres.Tx, ids []int64) (map[int64][]string, error) {
	devicesOf := map[int64][]string{}

	statements := postgres.IndexedBatch()
	postgres.CollectPairs(statements.Queue(selectCommandedByID, ids), devicesOf)

	return devicesOf, tx.Send(ctx, statements)
}

// NextCommandedDevices is CommandedDevices for the next batch, in the order of the ids, of those that are running or held.
func (s *Store) NextCommandedDevices(ctx context.Context, afterID int64) (map[int64][]string, error) {
	devicesOf := map[int64][]string{}

	statements := postgres.IndexedBatch()
	postgres.CollectPairs(statements.Queue(selectCommandedByStoppable, afterID, BatchSize), devicesOf)

	return devicesOf, s.db.Send(ctx, statements)
}
