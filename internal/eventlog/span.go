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
