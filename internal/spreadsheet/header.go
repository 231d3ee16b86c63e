package spreadsheet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/dakik-dev/dakik/internal/list"
)

const maxHeaderBytes = 1000

// spellings gives the name of the column that a folded header stands for.
type spellings map[string]string

// spellings lets the user's mapping replace a column's own names, and take a header from another column.
func (f Form) spellings(mapping map[string]string) spellings {
	names := spellings{}

	for _, column := range f {
		if _, mapped := mapping[column.Name]; !mapped {
			for _, spelling := range append([]string{column.Name}, column.Aliases...) {
				names[headerKey(spelling)] = column.Name
			}
		}
	}

	for _, column := range slices.Backward(f) {
		if header := mapping[column.Name]; trim(header) != "" {
			names[headerKey(header)] = column.Name
		}
	}

	return names
}

// headerKey keeps a header such as # apart from an empty one.
func headerKey(header string) string {
	return cmp.Or(Fold(header), trim(header))
}

// find returns the positions of each column that the row names. A hint may follow, as in "Tarih (gg.aa.yyyy)".
func (s spellings) find(row record) map[string][]int {
	exact, hinted := map[string][]int{}, map[string][]int{}

	for position, found := range row.cells {
		if found.empty() || len(found.text) > maxHeaderBytes {
			continue
		}

		plain, _, hasHint := strings.Cut(found.text, "(")

		if name, ok := s[headerKey(found.text)]; ok {
			exact[name] = append(exact[name], position)
		} else if name, ok := s[headerKey(plain)]; ok && hasHint {
			hinted[name] = append(hinted[name], position)
		}
	}

	maps.Copy(hinted, exact)

	return hinted
}

// placeColumns serves the user's mapping first.
func (l *layout) placeColumns(form Form, named map[string][]int, mapping map[string]string) {
	for _, column := range form {
		if header := trim(mapping[column.Name]); header != "" {
			l.placeMapped(column, header, named[column.Name])
		}
	}

	for _, column := range form {
		if _, mapped := mapping[column.Name]; !mapped {
			l.place(column, slices.DeleteFunc(named[column.Name], func(position int) bool { return l.placeAt(position) >= 0 }))
		}
	}

	missing := slices.DeleteFunc(slices.Clone(form), func(column Column) bool {
		return !column.Required || l.knows(column.Name) || column.Unless != "" && l.knows(column.Unless)
	})

	// A plain list needs no header.
	if len(missing) == 1 && len(l.places) == 0 && len(mapping) == 0 {
		if position := slices.IndexFunc(l.first.cells, missing[0].recognizes); position >= 0 {
			l.place(missing[0], []int{position})

			return
		}
	}

	for _, column := range missing {
		l.problems = append(l.problems, problem{Fault{Cause: missingColumn}, column.Name})
	}
}

func (l *layout) placeMapped(column Column, header string, positions []int) {
	if number, err := excelize.ColumnNameToNumber(header); len(positions) == 0 && err == nil && number <= len(l.heading().cells) {
		positions = []int{number - 1}
	}

	if len(positions) == 0 || l.placeAt(positions[0]) >= 0 {
		l.problems = append(l.problems, problem{Fault{Cause: unknownHeader, Arguments: []string{"header", header}}, column.Name})

		return
	}

	l.place(column, positions)
}

func (l *layout) place(column Column, positions []int) {
	switch len(positions) {
	case 0:
	case 1:
		l.places = append(l.places, place{column, positions[0]})
	default:
		letters := strings.Join(list.Map(positions, letterOf), ", ")
		l.problems = append(l.problems, problem{Fault{Cause: repeatedColumn, Arguments: []string{"letters", letters}}, column.Name})
	}
}

// knows reports whether the column has been placed, or has a problem already.
func (l *layout) knows(name string) bool {
	return slices.ContainsFunc(l.places, func(at place) bool { return at.Name == name }) ||
		slices.ContainsFunc(l.problems, func(found problem) bool { return found.column == name })
}

func letterOf(position int) string {
	letter, _ := excelize.ColumnNumberToName(position + 1) // No position is past maxColumns.

	return letter
}
