package notification

import (
	"strings"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// hasWords is the Ent predicate that each word of a search is in one of the columns. With no words, every row passes.
func hasWords(search string, columns ...string) func(*entsql.Selector) {
	return func(selector *entsql.Selector) {
		for word := range strings.FieldsSeq(search) {
			places := make([]func(*entsql.Selector), len(columns))
			for i, column := range columns {
				places[i] = postgres.ContainsText(column, word)
			}

			entsql.OrPredicates(places...)(selector)
		}
	}
}
