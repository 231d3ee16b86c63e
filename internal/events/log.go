package events

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/semaphore"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/fault"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// KeepAlive is the longest that Follow stays silent.
	KeepAlive = 15 * time.Second

	readPositions = 2000
	readBytes     = 1 << 20
	// concurrentReads keeps a crowd of followers, all woken by one commit, from taking the whole pool.
	concurrentReads = 4
)

// Log reads and purges the events.
type Log struct {
	db       *postgres.DB
	listener *postgres.Listener
	clock    clockwork.Clock
	reads    *semaphore.Weighted
}

// NewLog returns the log in db.
func NewLog(db *postgres.DB, listener *postgres.Listener, clock clockwork.Clock) *Log {
	return &Log{db: db, listener: listener, clock: clock, reads: semaphore.NewWeighted(concurrentReads)}
}

// Filter selects events. An empty field selects all.
type Filter struct {
	Type string
	Keys []string
}

// Span is the positions that the log holds: those after Purged, through Head.
type Span struct {
	Purged, Head int64
}

// Span returns the positions that the log holds now.
func (l *Log) Span(ctx context.Context) (Span, error) {
	row, err := l.db.EventLog.Query().Only(ctx)
	if err != nil {
		return Span{}, err
	}

	return Span{Purged: row.Purged, Head: row.Head}, nil
}

// Check refuses a cursor from which the log cannot be read whole.
func (s Span) Check(cursor int64) error {
	const reason = apiv1.ErrorReason_ERROR_REASON_CURSOR_OUT_OF_RANGE

	switch {
	case cursor < s.Purged:
		return fault.Field(reason, "cursor", "the events after %d have been purged, through %d", cursor, s.Purged)
	case cursor > s.Head:
		return fault.Field(reason, "cursor", "%d is past the end of the log, which is at %d", cursor, s.Head)
	default:
		return nil
	}
}

// Follow delivers the events after cursor, about a megabyte at most at a time, with the cursor to resume from.
// It delivers no events as a keep-alive, and goes on until ctx ends or something fails.
func (l *Log) Follow(ctx context.Context, cursor int64, filter Filter, deliver func([]Event, int64) error) error {
	wake, unsubscribe := l.listener.Subscribe(Topic)
	defer unsubscribe()

	keepAlive := l.clock.NewTicker(KeepAlive)
	defer keepAlive.Stop()

	for {
		stretch, err := l.read(ctx, cursor, filter)
		if err != nil {
			return err
		}

		cursor = stretch.cursor

		if len(stretch.events) > 0 {
			if err := deliver(stretch.events, cursor); err != nil {
				return err
			}
		}

		if cursor < stretch.span.Head {
			continue
		}

		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-wake:
		case <-keepAlive.Chan():
			if err := deliver(nil, cursor); err != nil {
				return err
			}
		}
	}
}

type stretch struct {
	span   Span
	events []Event
	cursor int64
}

// One statement, so that the span and the events come from one snapshot.
const readEvents = `
	SELECT log.purged, log.head, coalesce(position, 0), coalesce(type, ''), coalesce(key, ''), body
	FROM event_log log LEFT JOIN (
		SELECT *, sum(length(body)) OVER (ORDER BY position) - length(body) AS bytes_before
		FROM events
		WHERE position > $1 AND position <= $2
			AND ($3 = '' OR type = $3) AND (coalesce(cardinality($4::text[]), 0) = 0 OR key = ANY ($4))
	) event ON bytes_before < $5
	ORDER BY position`

func (l *Log) read(ctx context.Context, cursor int64, filter Filter) (stretch, error) {
	if err := l.reads.Acquire(ctx, 1); err != nil {
		return stretch{}, err
	}
	defer l.reads.Release(1)

	var (
		read  stretch
		event Event
		bytes int
	)

	batch := postgres.IndexedBatch()
	batch.Queue(readEvents, cursor, cursor+readPositions, filter.Type, filter.Keys, readBytes).
		Query(func(rows pgx.Rows) error {
			columns := []any{&read.span.Purged, &read.span.Head, &event.Position, &event.Type, &event.Key, &event.Body}

			_, err := pgx.ForEachRow(rows, columns, func() error {
				if event.Position != 0 {
					read.events = append(read.events, event)
					bytes += len(event.Body)
				}

				return nil
			})

			return err
		})

	if err := l.db.Send(ctx, batch); err != nil {
		return stretch{}, err
	}

	read.cursor = min(cursor+readPositions, read.span.Head)
	if bytes >= readBytes {
		read.cursor = event.Position
	}

	return read, read.span.Check(cursor)
}
