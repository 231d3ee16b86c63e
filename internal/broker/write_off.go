package broker

import "github.com/jackc/pgx/v5"

// WriteOff queues the statement that moves a restored database's brokers to the end of the log. It must follow
// eventlog.SkipPositions.
func WriteOff(batch *pgx.Batch) {
	batch.Queue(`UPDATE brokers SET position = (SELECT head FROM event_log)`)
}
