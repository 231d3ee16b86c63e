package spreadsheet

import (
	"strings"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// maxStraysPerRow bounds what a file full of them costs. The others are asked about once these are settled.
const maxStraysPerRow = 4

// strays are values that seem to belong to one of the form's columns, and stand under a header that is not read.
type strays struct {
	watched []*watch
	// byRow goes by the row's number.
	byRow map[int32][]stray
}

// watch is one unread column of the file, for one column of the form.
type watch struct {
	column   string
	position int
	belongs  func(text string) bool
	fault    Fault
}

type stray struct {
	*watch

	text string
}

// watchForStrays leaves out what the user has settled: the columns to be ignored, and those of the form that are mapped to
// nothing.
func (l *layout) watchForStrays(form Form, upload *apiv1.Upload) strays {
	found, ignored := strays{byRow: map[int32][]stray{}}, l.positionsOf(upload.GetIgnoredColumns())

	for _, column := range form {
		if header, mapped := upload.GetColumns()[column.Name]; column.Watch == nil || mapped && trim(header) == "" {
			continue
		}

		for position, header := range l.header.cells {
			belongs := column.Watch(header.text, l.isResolved)
			if belongs == nil || l.bindingAt(position) >= 0 || ignored[position] {
				continue
			}

			arguments := []string{"letter", columnLetter(position), "header", header.text}
			if l.isResolved(column.Name) {
				arguments = append(arguments, "taken", "true")
			}

			found.watched = append(found.watched, &watch{
				column: column.Name, position: position, belongs: belongs, fault: Fault{Cause: unreadColumn, Arguments: arguments, OneExample: true},
			})
		}
	}

	return found
}

// positionsOf takes each as a header, or else as a letter. One that the file lacks is no fault, so a script can name more.
func (l *layout) positionsOf(headers []string) map[int]bool {
	byKey, positions := map[string][]int{}, map[int]bool{}

	for position, header := range l.header.cells {
		key := headerKey(header.text)
		byKey[key] = append(byKey[key], position)
	}

	for _, header := range headers {
		found := byKey[headerKey(header)]
		if len(found) == 0 {
			found = l.atLetter(trim(header))
		}

		for _, position := range found {
			positions[position] = true
		}
	}

	return positions
}

func (s strays) look(row record) {
	for _, watched := range s.watched {
		if found := row.at(watched.position); !found.empty() && watched.belongs(found.text) && len(s.byRow[row.number]) < maxStraysPerRow {
			s.byRow[row.number] = append(s.byRow[row.number], stray{watch: watched, text: strings.Clone(found.text)})
		}
	}
}

// NoteStrays records a fault for each of the row's values that a Column.Watch has picked. Call it for the rows that would
// be imported.
func (r Row) NoteStrays() {
	for _, found := range r.table.strays.byRow[r.Number()] {
		r.table.faults.add(r.Number(), found.column, found.text, found.fault)
	}
}
