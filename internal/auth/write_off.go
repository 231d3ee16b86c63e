package auth

import (
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/apikey"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// WriteOff queues the statements for a restored database. It gives out no key's id again, and signs everybody out,
// since a cookie or a link may have been used up after the backup.
func WriteOff(batch *pgx.Batch) {
	postgres.SkipIDs(batch, postgres.SmallGap, apikey.Table)
	batch.Queue(`TRUNCATE sign_ins, sign_in_links`)
}
