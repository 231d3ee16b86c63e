// Package schema defines the tables. After changing it, run `make migration NAME=what_changed`.
//
// Write a partial index's predicate exactly as pg_indexes prints it, or every migration will recreate the index.
package schema

import (
	"fmt"
	"strings"

	"entgo.io/ent/dialect"
)

func varchar(length int) map[string]string {
	return map[string]string{dialect.Postgres: fmt.Sprintf("varchar(%d)", length)}
}

// oneOf is the CHECK that Ent does not write for an enum. PostgreSQL reads a CHECK anew for each statement, and one
// array is much less to read than a list.
func oneOf(column string, values []string) string {
	return fmt.Sprintf("%s = ANY ('{%s}')", column, strings.Join(values, ","))
}

// plainJSON is for documents that are written often and never searched, and so are not worth taking apart.
var plainJSON = map[string]string{dialect.Postgres: "json"}
