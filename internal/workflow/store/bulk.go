package store

import (
	"fmt"
	"strings"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// How an element of an array becomes a column's value. An array of nothing but zeros is sent as NULL, so a zero may
// arrive either way.
const (
	asIs        = "%s"
	orZero      = "coalesce(%s, 0)"
	orFalse     = "coalesce(%s, false)"
	orEmpty     = "coalesce(%s, '')"
	nullIfZero  = "nullif(%s, 0)"
	nullIfEmpty = "nullif(%s, '')"
	asJSON      = "nullif(%s, '')::json"
	asJSONB     = "nullif(%s, '')::jsonb"
)

// bulkColumn is a column of a statement that writes many items, and takes one array for each column.
type bulkColumn[Item any] struct {
	name, elementType, conversion string
	array                         func([]Item) any
}

func bulk[Item any, Value comparable](name, elementType, conversion string, value func(Item) Value) bulkColumn[Item] {
	return bulkColumn[Item]{name, elementType, conversion, func(items []Item) any { return postgres.Array(items, value) }}
}

type bulkColumns[Item any] []bulkColumn[Item]

func (columns bulkColumns[Item]) names() string {
	return strings.Join(list.Map(columns, func(c bulkColumn[Item]) string { return c.name }), ", ")
}

// unnest is the SQL for a table named "new", made of the statement's arguments.
func (columns bulkColumns[Item]) unnest() string {
	arrays := make([]string, len(columns))
	for i, c := range columns {
		arrays[i] = fmt.Sprintf("$%d::%s[]", i+1, c.elementType)
	}

	return fmt.Sprintf("unnest(%s) new (%s)", strings.Join(arrays, ", "), columns.names())
}

// values is the SQL for what to store of a row of "new".
func (columns bulkColumns[Item]) values() string {
	return strings.Join(list.Map(columns, func(c bulkColumn[Item]) string { return fmt.Sprintf(c.conversion, "new."+c.name) }), ", ")
}

func (columns bulkColumns[Item]) insertInto(table string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", table, columns.names(), columns.values(), columns.unnest())
}

func (columns bulkColumns[Item]) args(items []Item) []any {
	return list.Map(columns, func(c bulkColumn[Item]) any { return c.array(items) })
}
