package rosterfile

import (
	"strings"
	"unicode"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

type filter struct {
	values map[string]bool
	drop   bool
}

// filters are in the order in which spreadsheet.Read was given their columns.
type filters []filter

// newFilters records a fault for each value that no row has. A mistyped one would lose people, or greet the wrong ones.
func newFilters(table *spreadsheet.Table, wanted []*notificationv1.RosterFilter) filters {
	all := make(filters, len(wanted))

	for i, given := range wanted {
		all[i] = filter{values: map[string]bool{}, drop: given.GetDrop()}

		present := map[string]bool{}
		for row := range table.Rows() {
			present[valueKey(row.FilterText(i))] = true
		}

		for _, value := range given.GetValues() {
			if all[i].values[valueKey(value)] = true; !present[valueKey(value)] {
				table.Note(spreadsheet.Fault{Cause: spreadsheet.UnmatchedFilter, Arguments: []string{"header", given.GetColumn(), "value", value}})
			}
		}
	}

	return all
}

func (all filters) pass(row spreadsheet.Row) bool {
	for i, one := range all {
		if one.values[valueKey(row.FilterText(i))] == one.drop {
			return false
		}
	}

	return true
}

// valueKey is the same for the spellings of one value. Without a letter, punctuation matters: -1 is not 1, nor + empty.
func valueKey(text string) string {
	if text = cutValue(text); !strings.ContainsFunc(text, unicode.IsLetter) {
		return text
	}

	return spreadsheet.Fold(text)
}

// cutValue keeps a value to what a request can name.
func cutValue(text string) string {
	return mail.OneLine(text, 200)
}
