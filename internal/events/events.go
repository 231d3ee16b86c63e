// Package events is the log of what happened, written in the transaction that made it happen and read by cursor.
//
// A transaction takes its positions from one counter row as it commits, so positions have no gaps and follow commit
// order: whoever has read up to a position has missed nothing before it. (A sequence would let a late commit slip
// in behind a reader, and a cursor that waits for older transactions would stall behind any long one.)
//
// Readers pull at their own pace and hold no connection between reads, so a slow one delays nobody.
package events

import (
	"time"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Topic is notified when events have been added.
const Topic = "events"

// Event is an entry of the log.
type Event struct {
	// Position is set on the events that are read.
	Position int64
	Type     string
	// Key is what the event concerns.
	Key  string
	Body []byte
}

const appendEvents = `
	WITH reserved AS (
		UPDATE event_log SET head = head + cardinality($1::text[]) RETURNING head - cardinality($1::text[]) AS before
	)
	INSERT INTO events (position, type, key, body, created_at)
	SELECT reserved.before + event.number, event.type, event.key, event.body, $4
	FROM reserved, unnest($1::text[], $2::text[], $3::bytea[]) WITH ORDINALITY event (type, key, body, number)`

// Append adds events to the log, in order, when tx commits.
func Append(tx *postgres.Tx, now time.Time, events []Event) {
	if len(events) == 0 {
		return
	}

	types, keys, bodies := make([]string, len(events)), make([]string, len(events)), make([][]byte, len(events))
	for i, event := range events {
		types[i], keys[i], bodies[i] = event.Type, event.Key, event.Body
	}

	tx.Notify(Topic)
	tx.AtCommit(appendEvents, types, keys, bodies, now)
}
