package eventlog

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// KeepAlive is the longest that Follow stays silent.
const KeepAlive = 15 * time.Second

// A delivery ends with the pack that takes it to either size.
const (
	deliveryEvents = 2000
	deliveryBytes  = 1 << 20
)

// Follow delivers the wanted entries after cursor, about a megabyte at most at a time, with the cursor to resume from.
// It delivers none as a keep-alive, and goes on until ctx ends or something fails.
func (l *Log) Follow(ctx context.Context, cursor int64, wanted func(*Entry) bool, deliver func([]*Entry, int64) error) error {
	return follow(ctx, l, cursor, func(cursor int64) ([]*Entry, int64, error) { return l.Read(ctx, cursor, wanted) }, deliver)
}

func follow[E any](ctx context.Context, l *Log, cursor int64, read func(int64) ([]E, int64, error), deliver func([]E, int64) error) error {
	wake, unsubscribe := l.listener.Subscribe(Topic)
	defer unsubscribe()

	keepAlive := l.clock.NewTicker(KeepAlive)
	defer keepAlive.Stop()

	for delivered, caughtUp := cursor, false; ; {
		events, reached, err := read(cursor)
		if err != nil {
			return err
		}

		atEnd := reached == cursor

		// Whoever reads the past up to a position must hear that they are there, even if its last events were not for them.
		if len(events) > 0 || atEnd && !caughtUp && delivered != reached {
			if err := deliver(events, reached); err != nil {
				return err
			}

			delivered = reached
		}

		if cursor, caughtUp = reached, caughtUp || atEnd; !atEnd && ctx.Err() == nil {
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

// pick returns the wanted entries after cursor, and the position at which the packs end.
func pick(packs []*pack, cursor int64, wanted func(*Entry) bool) (entries []*Entry, reached int64) {
	for _, p := range packs {
		for i := range p.entries {
			if entry := &p.entries[i]; entry.Position > cursor && wanted(entry) {
				entries = append(entries, entry)
			}
		}

		cursor = p.last
	}

	return entries, cursor
}

// after returns the next packs, of which the first may begin before cursor. At the end of the log there are none.
func (l *Log) after(ctx context.Context, cursor int64) ([]*pack, error) {
	if packs := l.tail.after(cursor); len(packs) > 0 {
		return packs, nil
	}

	if span, err := l.Span(ctx); err != nil || cursor == span.Head {
		return nil, err
	}

	if packs := l.tail.await(cursor); len(packs) > 0 {
		return packs, nil
	}

	if err := l.reads.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.reads.Release(1)

	// Another reader may have fetched them meanwhile.
	if packs := l.tail.after(cursor); len(packs) > 0 {
		return packs, nil
	}

	packs, err := l.read(ctx, cursor)
	l.tail.keep(packs)

	return packs, err
}

const selectPacks = `
	SELECT position, body FROM (
		SELECT position, body, sum(length(body)) OVER (ORDER BY position) - length(body) AS bytes_before
		FROM events WHERE position > $1 AND position <= $2) packs
	WHERE bytes_before < $3`

func (l *Log) read(ctx context.Context, cursor int64) ([]*pack, error) {
	packs, err := l.fetch(ctx, selectPacks, cursor, cursor+deliveryEvents, deliveryBytes)
	if err != nil {
		return nil, err
	}

	if packs = unbroken(packs, cursor); len(packs) == 0 {
		return nil, fmt.Errorf("the events after %d are missing from the database, though they were not purged", cursor)
	}

	return packs, nil
}

// fetch returns the packs that a statement selects. Its first argument is the cursor that they follow.
func (l *Log) fetch(ctx context.Context, statement string, cursor int64, args ...any) ([]*pack, error) {
	var (
		packs []*pack
		span  Span
	)

	batch := postgres.IndexedBatch()
	batch.Queue(statement, append([]any{cursor}, args...)...).Query(func(rows pgx.Rows) error {
		var (
			last int64
			body []byte
		)

		_, err := pgx.ForEachRow(rows, []any{&last, &body}, func() error {
			p, err := unpack(last, body)
			packs = append(packs, p)

			return err
		})

		return err
	})
	// Read second, so that it shows any purge which the packs have met with.
	batch.Queue(selectSpan).QueryRow(span.scan)

	if err := l.db.Send(ctx, batch); err != nil {
		return nil, err
	}

	return packs, span.Check(cursor)
}

// unbroken returns as many of the packs as go on from cursor without a gap, and as one delivery takes.
func unbroken(packs []*pack, cursor int64) []*pack {
	reached, size := cursor, 0

	for i, p := range packs {
		if p.before() > reached || reached-cursor >= deliveryEvents || size >= deliveryBytes {
			return packs[:i]
		}

		reached, size = p.last, size+p.size
	}

	return packs
}
