package eventlog

import (
	"context"
	"math"
)

// A reader of a domain with few events passes over the others' packs by an index, and so does not read a burst.

const selectDomainPacks = `
	SELECT position, body FROM (
		SELECT position, body, sum(length(body)) OVER (ORDER BY position) - length(body) AS bytes_before FROM (
			SELECT position, body FROM events WHERE domain = $5 AND position > $1 AND position <= $2 ORDER BY position LIMIT $3) first) packs
	WHERE bytes_before < $4`

// End stands for the end of the log, wherever that is.
const End = math.MaxInt64

// FollowDomain is Follow for such a domain. It delivers what choose makes of the events.
func FollowDomain[E Event](
	ctx context.Context, l *Log, domain string, cursor int64, choose func([]E) ([]E, error), deliver func([]E, int64) error,
) error {
	return follow(ctx, l, cursor, func(cursor int64) ([]E, int64, error) {
		events, reached, err := ReadDomain[E](ctx, l, domain, cursor, End)
		if err == nil {
			events, err = choose(events)
		}

		return events, reached, err
	}, deliver)
}

// ReadDomain is one step of FollowDomain, up to a position. If it has got there already, reached is cursor.
func ReadDomain[E Event](ctx context.Context, l *Log, domain string, cursor, through int64) (events []E, reached int64, err error) {
	span, err := l.Span(ctx)
	if err != nil {
		return nil, cursor, err
	}

	if through = min(through, span.Head); cursor == through {
		return nil, cursor, nil
	}

	if err := l.reads.Acquire(ctx, 1); err != nil {
		return nil, cursor, err
	}
	defer l.reads.Release(1)

	// The pack that has the event at through may end after it.
	packs, err := l.fetch(ctx, selectDomainPacks, cursor, min(through+packEvents, span.Head), deliveryEvents, deliveryBytes, domain)
	if err != nil {
		return nil, cursor, err
	}

	if len(packs) == 0 {
		return nil, through, nil
	}

	entries, reached := pick(packs, cursor, func(entry *Entry) bool { return entry.Position <= through && entry.Domain() == domain })

	if events, err = Decode[E](l, entries); err != nil {
		return nil, cursor, err
	}

	return events, min(reached, through), nil
}
