package spreadsheet

import (
	"cmp"
	"context"
	"errors"
	"slices"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// maxHeaderRows is how many rows are searched for the header, not counting empty ones.
const maxHeaderRows = 100

var errStopScan = errors.New("stop the scan")

// layout is where a source has its header and the form's columns.
type layout struct {
	source

	// header has the number 0 if there is none. first is the first row of values, or of anything if none is recognised.
	header, first record
	// matched counts the columns that the header names, and width the cells of the widest row that matters.
	matched, width int
	// minCells counts the cells, empty ones too, of the shortest row below the header. It is 0 if there is none.
	minCells int

	bindings []binding
	// filtered has the position of each filter's column.
	filtered []int
	faults   []columnFault
}

// binding is a column, and its position in a row.
type binding struct {
	Column

	position int
}

type columnFault struct {
	Fault

	column string
}

func compareLayouts(a, b *layout) int {
	return cmp.Or(cmp.Compare(a.matched, b.matched), cmp.Compare(len(a.bindings), len(b.bindings)), cmp.Compare(a.width, b.width))
}

// locate picks as the header the first of the rows that name the most columns.
func (f Form) locate(ctx context.Context, from source, mapping map[string]string) (*layout, error) {
	var head []record

	err := from.scan(ctx, func(row record) error {
		if row.cells = slices.Clone(row.cells); !row.broken {
			head = append(head, row)
		}

		if len(head) == maxHeaderRows {
			return errStopScan
		}

		return nil
	})
	if err != nil && !errors.Is(err, errStopScan) {
		return nil, err
	}

	found := &layout{source: from}
	if len(head) == 0 {
		found.faults = []columnFault{{Fault: Fault{Cause: noRows}}}

		return found, nil
	}

	names := f.headerNames(mapping)

	for _, row := range head {
		if named := names.find(row); len(named) > found.matched && !f.isValues(row, named) {
			found.header, found.matched, found.width = row, len(named), row.filled()
		}
	}

	if found.matched == 0 {
		found.guessHeader(f, head)
	}

	for _, row := range head {
		if row.number > found.header.number && (found.minCells == 0 || len(row.cells) < found.minCells) {
			found.minCells = len(row.cells)
		}
	}

	found.bindColumns(f, names.find(found.header), mapping)

	return found, nil
}

// isValues reports whether a row names a column only by chance, as a person whose status is Active does.
func (f Form) isValues(row record, named map[string][]int) bool {
	return len(named) == 1 && !slices.ContainsFunc(f, func(column Column) bool { return column.Required && named[column.Name] != nil }) &&
		f.recognizesAny(row)
}

func (f Form) recognizesAny(row record) bool {
	return slices.ContainsFunc(f, func(column Column) bool { return slices.ContainsFunc(row.cells, column.recognizes) })
}

// guessHeader takes the widest row above the values for a header, unless that is too narrow to be more than a title.
func (l *layout) guessHeader(form Form, head []record) {
	byWidth := func(a, b record) int { return cmp.Compare(a.filled(), b.filled()) }

	widest := slices.MaxFunc(head, byWidth)
	l.width = widest.filled()

	at := slices.IndexFunc(head, form.recognizesAny)
	if at < 0 {
		l.header = widest

		return
	}

	if l.first = head[at]; at > 0 {
		if above := slices.MaxFunc(head[:at], byWidth); above.filled() >= l.width {
			l.header = above
		}
	}
}

func (c Column) recognizes(found cell) bool {
	return c.Recognize != nil && c.Recognize(found.text)
}

// isData is false for titles, the header and its repeats, and rows that have nothing in the form's columns.
func (l *layout) isData(row record) bool {
	switch {
	case row.number < l.header.number:
		return l.looksLikeData(row)
	case row.number == l.header.number, row.number < l.first.number && row.filled() == 1:
		return false
	case row.broken || l.hasExtraCells(row):
		return true
	}

	return slices.ContainsFunc(l.bindings, func(at binding) bool { return !at.Incidental && !row.at(at.position).empty() }) &&
		slices.ContainsFunc(l.bindings, func(at binding) bool { return row.at(at.position) != l.header.at(at.position) })
}

// looksLikeData finds the rows that came to lie above the header when it was sorted along with them.
func (l *layout) looksLikeData(row record) bool {
	filled := 0

	for _, at := range l.bindings {
		switch found := row.at(at.position); {
		case at.Recognize != nil:
			return at.recognizes(found)
		case at.Required && found.empty():
			return false
		case !found.empty():
			filled++
		}
	}

	return filled >= 3 && filled > len(l.bindings)/2
}

// hasExtraCells reports whether the row has a cell that the header does not account for.
func (l *layout) hasExtraCells(row record) bool {
	// A workbook's cells cannot shift, so it may have notes beside its table. In text, even an empty cell may have been
	// pushed out, unless every row ends that way.
	if beyond := row.cells[min(len(l.header.cells), len(row.cells)):]; l.sheet == "" && l.header.number > 0 && len(beyond) > 0 {
		return len(row.cells) > l.minCells || record{cells: beyond}.filled() > 0
	}

	// With no header to say what else a row contains, a second value on it must not get lost.
	for position, found := range row.cells {
		if l.matched == 0 && len(l.bindings) == 1 && position != l.bindings[0].position && l.bindings[0].recognizes(found) {
			return true
		}
	}

	return false
}

// heading is the row that shows which columns the file has.
func (l *layout) heading() record {
	if l.header.number == 0 {
		return l.first
	}

	return l.header
}

func (l *layout) headers() (headers []*apiv1.TableHeader) {
	for position, found := range l.heading().cells {
		header := &apiv1.TableHeader{Letter: columnLetter(position), Text: excerpt(l.header.at(position).text, 200)}

		if at := l.bindingAt(position); at >= 0 {
			header.Column = l.bindings[at].Name
		}

		if !found.empty() || header.GetColumn() != "" {
			headers = append(headers, header)
		}
	}

	return headers
}

func (l *layout) bindingAt(position int) int {
	return slices.IndexFunc(l.bindings, func(at binding) bool { return at.position == position })
}
