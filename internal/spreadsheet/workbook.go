package spreadsheet

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// workbook is an .xlsx file that has passed its survey.
type workbook struct {
	file     *excelize.File
	sheets   []sheet
	formats  map[int32]numberFormat
	from1904 bool
	// cells counts those that have been read, with the empty ones between them.
	cells int
}

type sheet struct {
	*outline

	name   string
	hidden bool
}

// findInWorkbook takes the sheet that the user names, or the only visible one that will do.
func (t *Table) findInWorkbook(ctx context.Context, upload *apiv1.Upload) (*layout, error) {
	book, err := openWorkbook(ctx, upload.GetContent())
	if err != nil {
		return nil, err
	}

	candidates := list.Filter(book.sheets, func(one sheet) bool { return !one.hidden })
	t.from1904 = book.from1904
	t.report.Sheets = list.Map(candidates, func(one sheet) string { return one.name })

	if name := upload.GetSheet(); name != "" {
		if candidates = book.sheetsNamed(name); len(candidates) == 0 {
			return nil, cannotRead(unknownSheet, "sheet", name)
		}
	}

	var (
		best   *layout
		usable []string
	)

	for _, one := range candidates {
		found, err := t.form.locate(ctx, book.source(one), upload.GetColumns())

		switch {
		case err != nil:
			return nil, err
		case len(found.problems) == 0 && found.shortest > 0:
			best, usable = found, append(usable, one.name)
		case len(usable) == 0 && (best == nil || compareLayouts(found, best) > 0):
			best = found
		}
	}

	switch {
	case best == nil:
		return nil, cannotRead(noRows)
	case len(usable) > 1:
		return nil, cannotRead(severalSheets, "sheets", strings.Join(usable, ", "))
	default:
		return best, nil
	}
}

func (w *workbook) sheetsNamed(name string) []sheet {
	if at := slices.IndexFunc(w.sheets, func(one sheet) bool { return one.name == name }); at >= 0 {
		return w.sheets[at : at+1]
	}

	return list.Filter(w.sheets, func(one sheet) bool { return headerKey(one.name) == headerKey(name) })
}

func openWorkbook(ctx context.Context, content []byte) (*workbook, error) {
	parts, err := partsOf(content)
	if err != nil {
		return nil, err
	}

	found := &survey{targets: map[string]string{}, outlines: map[string]*outline{}}

	for _, part := range parts {
		if err := found.read(ctx, part); err != nil {
			return nil, err
		}
	}

	surveyed, err := repack(parts)
	if err != nil {
		return nil, cannotRead(damaged)
	}

	// With equal limits no part goes to a temporary file, so there is nothing to close. Excelize ignores a failed write to
	// such a file, and a full disk would empty the cells.
	file, err := excelize.OpenReader(surveyed, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil || len(file.GetSheetList()) == 0 {
		return nil, cannotRead(damaged)
	}

	book := &workbook{file: file, formats: formatsOf(file), from1904: file.WorkBook.WorkbookPr != nil && file.WorkBook.WorkbookPr.Date1904}

	for _, listed := range file.WorkBook.Sheets.Sheet {
		// A sheet without a target is a chart. A part serves one sheet only, so that it is not read over and over.
		if part, ok := found.targets[listed.ID]; ok {
			hidden := listed.State != "" && listed.State != "visible"

			book.sheets = append(book.sheets, sheet{outline: found.outlines[part], name: excerpt(listed.Name, 100), hidden: hidden})
			delete(found.outlines, part)
		}
	}

	return book, nil
}

func (w *workbook) source(one sheet) source {
	return source{sheet: one.name, scan: func(ctx context.Context, visit func(record) error) error {
		rows, err := w.file.Rows(one.name)
		if err != nil || one.outline == nil {
			return cannotRead(damaged)
		}
		defer rows.Close()

		var (
			row   record
			above overhang
		)

		for notes := one.notes; row.number < one.lastRow && ctx.Err() == nil; {
			row.number++

			if notes, err = w.readRow(rows, &row, notes); err != nil {
				return err
			}

			// A row that only makes the one above it taller stays empty.
			if row.filled() > 0 {
				above.spread(&row, one.merges[row.number])

				if err := visit(row); err != nil {
					return err
				}
			}
		}

		return ctx.Err()
	}}
}

// readRow fills in the row's cells, and returns the notes of the rows below it.
func (w *workbook) readRow(rows *excelize.Rows, row *record, notes []note) ([]note, error) {
	more := rows.Next()
	texts, err := rows.Columns()

	switch w.cells += len(texts); {
	case !more || err != nil:
		return nil, cannotRead(damaged)
	case len(texts) > maxColumns:
		return nil, pastLimit(tooManyColumns, maxColumns, row.number)
	case w.cells > maxWorkbookText:
		return nil, cannotRead(unpacksTooLarge)
	}

	row.cells = row.cells[:0]

	for position, text := range texts {
		var noted note
		if len(notes) > 0 && notes[0].row == row.number && int(notes[0].column) == position+1 {
			noted, notes = notes[0], notes[1:]
		}

		row.cells = append(row.cells, w.read(text, noted))
	}

	return notes, refuseIf(len(notes) > 0 && notes[0].row == row.number, damaged)
}

// read takes a formula's result as it was saved.
func (w *workbook) read(text string, noted note) cell {
	// PostgreSQL cannot hold U+0000, so it stays as the workbook spells it.
	text = strings.ReplaceAll(text, "\x00", "_x0000_")

	switch value := strings.TrimSpace(text); {
	case noted.kind == typed, value == "" && noted.kind != uncalculated:
		return readCell(text)
	case noted.kind == boolean:
		return cell{text: strconv.FormatBool(value == "1" || value == "true")}
	case noted.kind == number:
		return w.formats[noted.style].spell(value, w.from1904)
	default:
		return cell{text: value, kind: noted.kind}
	}
}
