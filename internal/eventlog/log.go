// Package eventlog is the outbox of every domain: an event is written in the transaction that causes it, and read by
// cursor.
//
// A transaction takes its positions from one counter row as it commits, so positions have no gaps and follow commit
// order: whoever has read up to a position has missed nothing before it. (A sequence would let a late commit slip
// in behind a reader, and a cursor that waits for older transactions would stall behind any long one.) Its events are
// packed into a few rows, so that it holds the counter only briefly.
//
// Readers pull at their own pace and hold no connection between reads, so a slow one delays nobody. Those who keep up
// share the packs that their replica has just written or read, so they cost the database no more than one reader does.
package eventlog

import (
	"fmt"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Topic is notified when events have been added.
const Topic = "events"

// concurrentReads keeps a crowd of readers who have fallen behind from taking the whole pool.
const concurrentReads = 4

// Log writes, reads and purges the events.
type Log struct {
	db       *postgres.DB
	listener *postgres.Listener
	clock    clockwork.Clock
	// messages says, by domain, which message its events are.
	messages map[string]protoreflect.MessageType

	spans coalesce.Queue[struct{}, Span]
	reads *semaphore.Weighted
	tail  tail
}

// NewLog returns the log in db.
func NewLog(db *postgres.DB, listener *postgres.Listener, clock clockwork.Clock) *Log {
	l := &Log{db: db, listener: listener, clock: clock, messages: map[string]protoreflect.MessageType{}, reads: semaphore.NewWeighted(concurrentReads)}
	l.spans.Serve = l.readSpan

	return l
}

// $1 is the number of events, and $2 how many of them there are up to the end of each pack.
const appendPacks = `
	WITH reserved AS (
		UPDATE event_log SET head = head + $1 WHERE id = 1 RETURNING head - $1 AS before
	), appended AS (
		INSERT INTO events (position, body, created_at, domain)
		SELECT before + unnest($2::bigint[]), unnest($3::bytea[]), $4, $5 FROM reserved
	)
	SELECT before FROM reserved`

// Append adds one domain's events to the log, in order, when tx commits.
func Append[E Event](l *Log, tx *postgres.Tx, now time.Time, events []E) error {
	for _, event := range events {
		if l.messageFor(event.GetType()) != event.ProtoReflect().Type() {
			return fmt.Errorf("no domain has registered %s for events of type %q", proto.MessageName(event), event.GetType())
		}
	}

	packs, bodies, err := split(list.Map(events, func(event E) Event { return event }))
	if err != nil || len(packs) == 0 {
		return err
	}

	var before int64

	tx.Finally(l.tail.expect())
	tx.Notify(Topic)
	postgres.CollectRow(tx.AtCommit(appendPacks,
		len(events), list.Map(packs, func(p *pack) int64 { return p.last }), bodies, now, domainOf(events[0].GetType())), &before)

	tx.AfterCommit(func() {
		for _, p := range packs {
			p.place(before + p.last)
		}

		l.tail.keep(packs)
	})

	return nil
}
