package postgres

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/internal/list"
)

// Array is one column of a set-based write. If every value is zero it is NULL, which costs nothing to send, and which
// unnest in a select list reads as a NULL in each row.
func Array[Item any, Value comparable](items []Item, value func(Item) Value) pgtype.FlatArray[Value] {
	var zero Value

	if !slices.ContainsFunc(items, func(item Item) bool { return value(item) != zero }) {
		return nil
	}

	return list.Map(items, value)
}

// Instant is an optional time in the form that pgx encodes without reflection.
func Instant(at *time.Time) pgtype.Timestamptz {
	if at == nil {
		return pgtype.Timestamptz{}
	}

	return pgtype.Timestamptz{Time: *at, Valid: true}
}
