package spreadsheet

import (
	"slices"
	"strings"
)

// strays are the values of a column that the file seems to lack, found under a header that is not read.
type strays struct {
	watched []watch
	header  record
	// byRow has the first of each row, by the row's number.
	byRow map[int32]stray
}

// watch is one position at which a lacking column may be.
type watch struct {
	column   Column
	position int
	// headerBelongs says that the header is such a value itself, as in "Date of death", so that any cell below it counts.
	headerBelongs bool
}

type stray struct {
	watch

	text string
}

// watchForStrays leaves out the columns that the user has mapped, even to nothing.
func (l *layout) watchForStrays(form Form, mapping map[string]string) strays {
	found := strays{header: l.header, byRow: map[int32]stray{}}

	for _, column := range form {
		if _, mapped := mapping[column.Name]; column.Belongs == nil || mapped || l.isResolved(column.Name) {
			continue
		}

		for position, header := range l.header.cells {
			if l.bindingAt(position) < 0 {
				found.watched = append(found.watched, watch{column: column, position: position, headerBelongs: column.Belongs(header.text)})
			}
		}
	}

	return found
}

func (s strays) look(row record) {
	at := slices.IndexFunc(s.watched, func(w watch) bool {
		found := row.at(w.position)

		return !found.empty() && (w.headerBelongs || w.column.Belongs(found.text))
	})
	if at >= 0 {
		s.byRow[row.number] = stray{watch: s.watched[at], text: strings.Clone(row.at(s.watched[at].position).text)}
	}
}

// NoteStrays records a fault if the row has a value that Column.Belongs to a column which the file lacks. Call it for the
// rows that would be imported.
func (r Row) NoteStrays() {
	if found, ok := r.table.strays.byRow[r.Number()]; ok {
		r.table.faults.add(r.Number(), found.column.Name, found.text, Fault{Cause: unreadColumn, Arguments: []string{
			"letter", columnLetter(found.position), "header", r.table.strays.header.at(found.position).text,
		}})
	}
}
