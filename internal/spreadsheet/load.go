package spreadsheet

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// record is a row of a file, with all its cells.
type record struct {
	number int32
	cells  []cell
	// broken says that its quotes do not match, so its cells are unknown.
	broken bool
}

func (r record) at(position int) cell {
	if position >= len(r.cells) {
		return cell{}
	}

	return r.cells[position]
}

func (r record) filled() (count int) {
	for _, found := range r.cells {
		if !found.empty() {
			count++
		}
	}

	return count
}

// source is one way to read a file: a sheet of a workbook, or text with one of the separators.
type source struct {
	sheet string
	// scan visits the rows that are not empty, until visit fails. It reuses the cells.
	scan func(ctx context.Context, visit func(record) error) error
}

// unreadable is a fault that ends the reading. Its row is 0 if it blames none.
type unreadable struct {
	Fault

	row int32
}

func (u *unreadable) Error() string {
	return u.Cause.String()
}

func cannotRead(cause apiv1.TableFaultCause, arguments ...string) *unreadable {
	return &unreadable{Fault: Fault{Cause: cause, Arguments: arguments}}
}

// partError says why a part of a workbook cannot be read.
func partError(why problemKey, part string) *unreadable {
	return cannotRead(damaged, "problem", string(why), "part", part)
}

func refuseIf(faulty bool, cause apiv1.TableFaultCause) error {
	if faulty {
		return cannotRead(cause)
	}

	return nil
}

func pastLimit(cause apiv1.TableFaultCause, limit int, row int32) *unreadable {
	return &unreadable{Fault: Fault{Cause: cause, Arguments: []string{"limit", strconv.Itoa(limit)}}, row: row}
}

func (t *Table) load(ctx context.Context, upload *apiv1.Upload) error {
	err := t.loadFile(ctx, upload)

	if stop, ok := errors.AsType[*unreadable](err); ok {
		t.faults.add(stop.row, "", "", stop.Fault)

		return t.Err()
	}

	return err
}

func (t *Table) loadFile(ctx context.Context, upload *apiv1.Upload) error {
	for name := range upload.GetColumns() {
		if t.columns[name] == nil {
			return cannotRead(unknownColumn, "name", name, "choices", strings.Join(t.form.Names(), ", "))
		}
	}

	if len(upload.GetContent()) > MaxBytes {
		return pastLimit(tooLarge, MaxBytes>>20, 0)
	}

	if err := refuseOtherFormats(upload.GetContent()); err != nil {
		return err
	}

	find := t.findInText
	if isArchive(upload.GetContent()) {
		find = t.findInWorkbook
	}

	found, err := find(ctx, upload)
	if err != nil {
		return err
	}

	if t.adopt(found); len(t.faults.groups) > 0 {
		return t.Err()
	}

	if err := found.scan(ctx, func(row record) error { return t.take(found, row) }); err != nil {
		return err
	}

	if t.report.GetRowCount() == 0 {
		return cannotRead(noRows)
	}

	return nil
}

// take keeps the cells of the form's columns.
func (t *Table) take(found *layout, row record) error {
	if !found.holdsData(row) {
		return nil
	}

	if t.report.RowCount++; t.report.GetRowCount() > MaxRows {
		return pastLimit(tooManyRows, MaxRows, 0)
	}

	if row.broken {
		t.faults.add(row.number, "", "", Fault{Cause: brokenQuotes})

		return nil
	}

	if found.overflows(row) {
		t.faults.add(row.number, "", "", Fault{Cause: extraCells})

		return nil
	}

	// Doubling copies less than append does, which grows a large slice by a quarter.
	if cap(t.cells)-len(t.cells) < t.width {
		t.cells = slices.Grow(t.cells, len(t.cells)+t.width)
	}

	for _, place := range found.places {
		t.cells = append(t.cells, row.at(place.position))
	}

	t.numbers, t.faulty = append(t.numbers, row.number), append(t.faulty, 0)

	return nil
}

// adopt settles where the columns are, and reports it.
func (t *Table) adopt(found *layout) {
	t.width = len(found.places)
	t.report.Sheet, t.report.HeaderRow, t.report.Headers = found.sheet, found.header.number, found.headers()

	for slot, place := range found.places {
		t.columns[place.Name].slot = slot
	}

	for _, problem := range found.problems {
		t.faults.add(0, problem.column, "", problem.Fault)
	}
}
