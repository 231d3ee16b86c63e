package spreadsheet

import (
	"slices"
	"strings"
)

// maxStrayBytes spares long notes from being looked at.
const maxStrayBytes = 64

// strays are the values of a column that the file seems to lack, found under a header that is not read.
type strays struct {
	lacking []Column
	header  record
	// isRead goes by position.
	isRead []bool
	// byRow has the first of each row, by the row's number.
	byRow map[int32]stray
}

type stray struct {
	column, text string
	position     int
}

// watchForStrays leaves out the columns that the user has mapped, even to nothing, and those that a filter reads.
func (l *layout) watchForStrays(form Form, mapping map[string]string) strays {
	found := strays{header: l.header, isRead: make([]bool, len(l.header.cells)), byRow: map[int32]stray{}}

	for _, column := range form {
		if _, mapped := mapping[column.Name]; column.Belongs != nil && !mapped && !l.isResolved(column.Name) {
			found.lacking = append(found.lacking, column)
		}
	}

	for position := range found.isRead {
		found.isRead[position] = l.bindingAt(position) >= 0 || slices.Contains(l.filtered, position)
	}

	return found
}

func (s strays) look(row record) {
	for _, column := range s.lacking {
		for position, found := range row.cells {
			isRead := position < len(s.isRead) && s.isRead[position]

			if !isRead && !found.empty() && len(found.text) <= maxStrayBytes && column.Belongs(found.text) {
				s.byRow[row.number] = stray{column: column.Name, text: strings.Clone(found.text), position: position}

				return
			}
		}
	}
}

// NoteStrays records a fault if the row has a value that Column.Belongs to a column which the file lacks. Call it for the
// rows that would be imported.
func (r Row) NoteStrays() {
	if found, ok := r.table.strays.byRow[r.Number()]; ok {
		r.table.faults.add(r.Number(), found.column, found.text, Fault{Cause: unreadColumn, Arguments: []string{
			"letter", columnLetter(found.position), "header", r.table.strays.header.at(found.position).text,
		}})
	}
}
