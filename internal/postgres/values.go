package postgres

import (
	"encoding/json"
	"time"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/jonboulle/clockwork"
)

// Now reads the clock as the database would store it, so that an instant is the same before and after a write.
func Now(clock clockwork.Clock) time.Time {
	return clock.Now().UTC().Truncate(time.Microsecond)
}

// Contains is the Ent predicate that a jsonb column contains value: an item of an array, or some pairs of an object.
// Unlike Ent's own JSON predicates, it passes keys as data and not as SQL.
func Contains[Value string | map[string]string](column string, value Value) func(*entsql.Selector) {
	text, _ := json.Marshal(value) // Strings always encode.

	return func(selector *entsql.Selector) {
		selector.Where(entsql.P(func(sql *entsql.Builder) {
			sql.Ident(selector.C(column)).WriteString(" @> ").Arg(string(text))
		}))
	}
}
