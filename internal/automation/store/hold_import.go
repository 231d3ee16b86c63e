package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// ZonesOfDevices returns the distinct time zones of some devices. One that has none gives the empty name.
func ZonesOfDevices(ctx context.Context, from Sender, ids []string) (zones []string, err error) {
	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(`SELECT DISTINCT timezone FROM automation_devices WHERE id = ANY ($1)`, ids), &zones)

	err = from.Send(ctx, batch)

	return zones, err
}

// ChangeImported releases some holds and parts them from their events, so that an event gets a new one if it comes back. It
// gives others their events' new names. It writes as the transaction commits, since a pass with its shard locked may need a row.
func ChangeImported(tx *postgres.Tx, released []int64, eventNames map[int64]string, now time.Time) {
	if len(released) > 0 {
		tx.AtCommit(`UPDATE automation_holds SET released_at = $2, event_uid = '' WHERE id = ANY ($1)`, released, now)
	}

	for id, name := range eventNames {
		tx.AtCommit(`UPDATE automation_holds SET event_uid = $2 WHERE id = $1`, id, name)
	}
}
