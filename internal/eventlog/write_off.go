package eventlog

import (
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// SkipPositions queues the statements that move a restored log past every cursor that a reader can have. The log has
// no gaps, so its events are deleted.
func SkipPositions(batch *pgx.Batch) {
	batch.Queue(`UPDATE event_log SET head = head + ` + string(postgres.LargeGap))
	batch.Queue(`UPDATE event_log SET purged = head`)
	batch.Queue(`TRUNCATE events`)
}
