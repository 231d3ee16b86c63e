// Package store has the subscriptions' SQL. Most of it moves receivers along the event log, where a position never goes back.
package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// lastNews is the position before which a receiver has something to be told: the last event of an alert, or the last purged one.
const lastNews = `greatest(purged, (SELECT max(position) FROM events WHERE domain = 'alert'))`

// LastNews returns the position that a receiver has reached if it has nothing to be told.
func LastNews(ctx context.Context, db *postgres.DB) (position int64, err error) {
	batch := postgres.IndexedBatch()
	postgres.CollectRow(batch.Queue(`SELECT `+lastNews+` FROM event_log WHERE id = 1`), &position)

	err = db.Send(ctx, batch)

	return position, err
}

// Head returns the end of the log, where a new receiver starts.
func Head(ctx context.Context, tx *postgres.Tx) (position int64, err error) {
	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(`SELECT head FROM event_log WHERE id = 1`), &position)

	err = tx.Send(ctx, batch)

	return position, err
}

// MoveIdle moves the receivers that have nothing to be told to the end of the log.
func MoveIdle(batch *pgx.Batch) {
	batch.Queue(`
		UPDATE subscription_receivers receiver SET position = head FROM (SELECT head, ` + lastNews + ` AS news FROM event_log) log
		WHERE receiver.position >= news AND receiver.position < head`)
}

// Skip moves a receiver past events that are not for it.
func Skip(batch *pgx.Batch, id, through int64) {
	batch.Queue(`UPDATE subscription_receivers SET position = $2, sending_through = NULL WHERE id = $1 AND position < $2`, id, through)
}

// Begin fixes where a receiver's next message ends.
func Begin(batch *pgx.Batch, id, through int64) {
	batch.Queue(`UPDATE subscription_receivers SET sending_through = $2 WHERE id = $1 AND position < $2`, id, through)
}

// Delivered records that a receiver has accepted the message that ends at through.
func Delivered(batch *pgx.Batch, id, through int64, at time.Time) {
	batch.Queue(`
		UPDATE subscription_receivers SET position = $2, sending_through = NULL, delivered_at = $3, failing_since = NULL, error = ''
		WHERE id = $1 AND sending_through = $2`, id, through, at)
}

// Failed records that it has not.
func Failed(batch *pgx.Batch, id, through int64, at time.Time, reason string) {
	batch.Queue(`
		UPDATE subscription_receivers SET failing_since = least(failing_since, $3), error = $4
		WHERE id = $1 AND sending_through = $2`, id, through, at, reason)
}

const selectOtherSpelling = `
	SELECT id, labels FROM automation_devices
	WHERE NOT EXISTS (SELECT FROM automation_devices WHERE labels @> $1::jsonb) AND lower(labels::text)::jsonb @> lower($1::jsonb::text)::jsonb
	LIMIT 1`

// OtherSpelling finds a device that has the labels in another letter case, if none has them as they are. It returns its labels by its id.
func OtherSpelling(ctx context.Context, tx *postgres.Tx, labels map[string]string) (map[string]map[string]string, error) {
	found := map[string]map[string]string{}

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(selectOtherSpelling, labels), found)

	return found, tx.Send(ctx, batch)
}
