package store

import (
	"strings"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// HasWords is the Ent predicate that each word of a search is in one of the columns. With no words, every row passes.
func HasWords(search string, columns ...string) func(*entsql.Selector) {
	return func(selector *entsql.Selector) {
		for word := range strings.FieldsSeq(search) {
			matches := make([]func(*entsql.Selector), len(columns))
			for i, column := range columns {
				matches[i] = postgres.ContainsText(column, word)
			}

			entsql.OrPredicates(matches...)(selector)
		}
	}
}
