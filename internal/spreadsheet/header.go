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

// headerNames gives the name of the column that a folded header stands for.
type headerNames map[string]string

// headerNames lets the user's mapping replace a column's own names, and take a header from another column.
func (f Form) headerNames(mapping map[string]string) headerNames {
	names := headerNames{}

	for _, column := range f {
		if _, mapped := mapping[column.Name]; !mapped {
			for _, name := range append([]string{column.Name}, column.Aliases...) {
				names[headerKey(name)] = column.Name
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
func (h headerNames) find(row record) map[string][]int {
	exact, hinted := map[string][]int{}, map[string][]int{}

	for position, found := range row.cells {
		if found.empty() || len(found.text) > maxHeaderBytes {
			continue
		}

		plain, _, hasHint := strings.Cut(found.text, "(")

		if name, ok := h[headerKey(found.text)]; ok {
			exact[name] = append(exact[name], position)
		} else if name, ok := h[headerKey(plain)]; ok && hasHint {
			hinted[name] = append(hinted[name], position)
		}
	}

	maps.Copy(hinted, exact)

	return hinted
}

// bindColumns applies the user's mapping first.
func (l *layout) bindColumns(form Form, named map[string][]int, mapping map[string]string) {
	for _, column := range form {
		if header := trim(mapping[column.Name]); header != "" {
			l.bindMapped(column, header, named[column.Name])
		}
	}

	for _, column := range form {
		if _, mapped := mapping[column.Name]; !mapped {
			l.bind(column, slices.DeleteFunc(named[column.Name], func(position int) bool { return l.bindingAt(position) >= 0 }))
		}
	}

	missing := slices.DeleteFunc(slices.Clone(form), func(column Column) bool {
		return !column.Required || l.isResolved(column.Name) || column.Unless != "" && l.isResolved(column.Unless)
	})

	// A plain list needs no header.
	if len(missing) == 1 && len(l.bindings) == 0 && len(mapping) == 0 {
		if position := slices.IndexFunc(l.first.cells, missing[0].recognizes); position >= 0 {
			l.bind(missing[0], []int{position})

			return
		}
	}

	for _, column := range missing {
		l.faults = append(l.faults, columnFault{Fault{Cause: missingColumn}, column.Name})
	}
}

func (l *layout) bindMapped(column Column, header string, positions []int) {
	if len(positions) == 0 {
		positions = l.atLetter(header)
	}

	if len(positions) == 0 || l.bindingAt(positions[0]) >= 0 {
		l.faults = append(l.faults, columnFault{Fault{Cause: unknownHeader, Arguments: []string{"header", header}}, column.Name})

		return
	}

	l.bind(column, positions)
}

// findFilters looks for each as a header, then as the name of one of the form's columns, and then as a letter.
func (l *layout) findFilters(headers []string) {
	for _, header := range list.Map(headers, trim) {
		positions := headerNames{headerKey(header): header}.find(l.header)[header]

		if at := slices.IndexFunc(l.bindings, func(at binding) bool { return at.Name == header }); len(positions) == 0 && at >= 0 {
			positions = []int{l.bindings[at].position}
		} else if len(positions) == 0 {
			positions = l.atLetter(header)
		}

		if len(positions) != 1 {
			l.faults = append(l.faults, columnFault{Fault{Cause: unknownHeader, Arguments: []string{"header", header}}, "filter"})
		}

		l.filtered = append(l.filtered, positions...)
	}
}

// atLetter returns the position of the column with that letter, if the file has one.
func (l *layout) atLetter(letter string) []int {
	if number, err := excelize.ColumnNameToNumber(letter); err == nil && number <= len(l.heading().cells) {
		return []int{number - 1}
	}

	return nil
}

func (l *layout) bind(column Column, positions []int) {
	switch len(positions) {
	case 0:
	case 1:
		l.bindings = append(l.bindings, binding{column, positions[0]})
	default:
		letters := strings.Join(list.Map(positions, columnLetter), ", ")
		l.faults = append(l.faults, columnFault{Fault{Cause: repeatedColumn, Arguments: []string{"letters", letters}}, column.Name})
	}
}

// isResolved reports whether the column has been bound, or has a fault already.
func (l *layout) isResolved(name string) bool {
	return slices.ContainsFunc(l.bindings, func(at binding) bool { return at.Name == name }) ||
		slices.ContainsFunc(l.faults, func(fault columnFault) bool { return fault.column == name })
}

func columnLetter(position int) string {
	letter, _ := excelize.ColumnNumberToName(position + 1) // No position is past maxColumns.

	return letter
}
