package eventlog

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

const selectSpan = `SELECT purged, head FROM event_log WHERE id = 1`

// Span is the positions that the log holds: those after Purged, through Head.
type Span struct {
	Purged, Head int64
}

// Span returns the positions that the log holds now.
func (l *Log) Span(ctx context.Context) (Span, error) {
	return l.spans.Do(ctx, struct{}{})
}

// Start returns where a watcher begins who asks for a cursor: with nil at the end of the log, and with zero at its beginning.
func (l *Log) Start(ctx context.Context, asked *int64) (int64, error) {
	switch span, err := l.Span(ctx); {
	case err != nil:
		return 0, err
	case asked == nil:
		return span.Head, nil
	case *asked == 0:
		return span.Purged, nil
	default:
		return *asked, span.Check(*asked)
	}
}

func (l *Log) readSpan(ctx context.Context, askers []struct{}) ([]Span, error) {
	var span Span

	batch := &pgx.Batch{}
	batch.Queue(selectSpan).QueryRow(span.scan)

	err := l.db.Send(ctx, batch)

	return slices.Repeat([]Span{span}, len(askers)), err
}

func (s *Span) scan(row pgx.Row) error {
	return row.Scan(&s.Purged, &s.Head)
}

// Check refuses a cursor from which the log cannot be read whole.
func (s *Span) Check(cursor int64) error {
	const reason = apiv1.ErrorReason_ERROR_REASON_CURSOR_OUT_OF_RANGE

	switch {
	case cursor < s.Purged:
		return apierror.Field(reason, "cursor", "the events after %d have been purged, through %d", cursor, s.Purged)
	case cursor > s.Head:
		return apierror.Field(reason, "cursor", "%d is past the end of the log, which is at %d", cursor, s.Head)
	default:
		return nil
	}
}
