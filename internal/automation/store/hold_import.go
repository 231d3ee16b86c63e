package store

import (
	"context"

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

// ForgetEvent parts a hold from its calendar's event, so that the event gets a new one if it comes back.
func ForgetEvent(tx *postgres.Tx, holdID int64) {
	tx.Queue(`UPDATE automation_holds SET event_uid = '' WHERE id = $1`, holdID)
}
