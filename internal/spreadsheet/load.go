package spreadsheet

import (
	"context"
	"errors"
	"slices"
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

func (t *Table) load(ctx context.Context, upload *apiv1.Upload) error {
	err := t.loadFile(ctx, upload)

	if fileErr, ok := errors.AsType[*fileError](err); ok {
		t.faults.add(fileErr.row, "", "", fileErr.Fault)

		return t.Err()
	}

	return err
}

func (t *Table) loadFile(ctx context.Context, upload *apiv1.Upload) error {
	for name := range upload.GetColumns() {
		if t.columns[name] == nil {
			return newFileError(unknownColumn, "name", name, "choices", strings.Join(t.form.Names(), ", "))
		}
	}

	if len(upload.GetContent()) > MaxBytes {
		return limitError(tooLarge, MaxBytes>>20, 0)
	}

	if err := checkFileFormat(upload.GetContent()); err != nil {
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

	if t.applyLayout(found); len(t.faults.groups) > 0 {
		return t.Err()
	}

	t.strays = found.watchForStrays(t.form, upload)

	if err := found.scan(ctx, func(row record) error { return t.addRow(found, row) }); err != nil {
		return err
	}

	if t.report.GetRowCount() == 0 {
		return newFileError(noRows)
	}

	return nil
}

// addRow keeps the cells of the form's columns.
func (t *Table) addRow(found *layout, row record) error {
	if !found.isData(row) {
		return nil
	}

	if t.report.RowCount++; t.report.GetRowCount() > MaxRows {
		return limitError(tooManyRows, MaxRows, 0)
	}

	if row.broken {
		t.faults.add(row.number, "", "", Fault{Cause: brokenQuotes})

		return nil
	}

	if found.hasExtraCells(row) {
		t.faults.add(row.number, "", "", Fault{Cause: extraCells})

		return nil
	}

	// Doubling copies less than append does, which grows a large slice by a quarter.
	if cap(t.cells)-len(t.cells) < t.width {
		t.cells = slices.Grow(t.cells, len(t.cells)+t.width)
	}

	for _, binding := range found.bindings {
		t.cells = append(t.cells, row.at(binding.position))
	}

	for _, position := range found.filtered {
		t.cells = append(t.cells, row.at(position))
	}

	t.strays.look(row)

	t.numbers, t.faulty = append(t.numbers, row.number), append(t.faulty, 0)

	return nil
}

// applyLayout records where the columns are, and puts that in the report.
func (t *Table) applyLayout(found *layout) {
	found.findFilters(t.filters)

	t.width = len(found.bindings) + len(found.filtered)
	t.report.Sheet, t.report.HeaderRow, t.report.Headers = found.sheet, found.header.number, found.headers()

	for slot, binding := range found.bindings {
		t.columns[binding.Name].slot, t.columns[binding.Name].header = slot, found.header.at(binding.position)
	}

	for _, fault := range found.faults {
		t.faults.add(0, fault.column, "", fault.Fault)
	}
}
