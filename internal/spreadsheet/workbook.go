package spreadsheet

import (
	"context"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// workbook reads the rows of an .xlsx file through excelize.
type workbook struct {
	*manifest

	file    *excelize.File
	formats map[int32]numberFormat
	// cellsRead counts the empty cells between the others too.
	cellsRead int
}

// findInWorkbook picks the sheet that the user names, or else the only visible one that has the columns.
func (t *Table) findInWorkbook(ctx context.Context, upload *apiv1.Upload) (*layout, error) {
	parts, err := newArchive(upload.GetContent())
	if err != nil {
		return nil, err
	}

	contents, err := parts.readManifest(ctx)
	if err != nil {
		return nil, err
	}

	candidates := list.Filter(contents.sheets, func(s sheet) bool { return !s.hidden })
	t.from1904 = contents.from1904
	t.report.Sheets = list.Map(candidates, func(s sheet) string { return s.name })

	if name := upload.GetSheet(); name != "" {
		if candidates = contents.sheetsNamed(name); len(candidates) == 0 {
			return nil, newFileError(unknownSheet, "sheet", name)
		}
	}

	sources, err := loadSheets(ctx, parts, contents, candidates)
	if err != nil {
		return nil, err
	}

	return t.form.locateInSheets(ctx, sources, upload.GetColumns())
}

// locateInSheets returns the layout of the only usable sheet. If none is usable, it returns the closest, with its faults.
func (f Form) locateInSheets(ctx context.Context, sheets []source, mapping map[string]string) (*layout, error) {
	var (
		best   *layout
		usable []string
	)

	for _, from := range sheets {
		found, err := f.locate(ctx, from, mapping)

		switch {
		case err != nil:
			return nil, err
		case len(found.faults) == 0 && found.minCells > 0:
			best, usable = found, append(usable, from.sheet)
		case len(usable) == 0 && (best == nil || compareLayouts(found, best) > 0):
			best = found
		}
	}

	switch {
	case best == nil:
		return nil, newFileError(noRows)
	case len(usable) > 1:
		return nil, newFileError(severalSheets, "sheets", strings.Join(usable, ", "))
	default:
		return best, nil
	}
}

func loadSheets(ctx context.Context, parts *archive, contents *manifest, sheets []sheet) ([]source, error) {
	packed, infos, err := repack(ctx, parts, contents, sheets)
	if err != nil {
		return nil, err
	}

	// With equal limits no part goes to a temporary file, so there is nothing to close. Excelize ignores a failed write to
	// such a file, and a full disk would empty the cells. The limit allows for text that is longer in UTF-8 than in UTF-16.
	file, err := excelize.OpenReader(packed, excelize.Options{RawCellValue: true, UnzipSizeLimit: 2 * maxUnpacked, UnzipXMLSizeLimit: 2 * maxUnpacked})
	if err != nil {
		// Of the parts that came from the user, it has decoded only this one so far.
		return nil, partError(invalidXML, contents.styles)
	}

	book := &workbook{manifest: contents, file: file, formats: formatsOf(file)}
	sources := make([]source, len(sheets))

	for i, info := range infos {
		sources[i] = source{sheet: sheets[i].name, scan: func(ctx context.Context, visit func(record) error) error {
			return book.scan(ctx, i, info, visit)
		}}
	}

	return sources, nil
}

func (w *workbook) scan(ctx context.Context, index int, info *sheetInfo, visit func(record) error) error {
	rows, err := w.file.Rows(strconv.Itoa(index))
	if err != nil {
		return newFileError(damaged)
	}
	defer rows.Close()

	var (
		row    record
		merged mergedCells
	)

	for infos := info.cells; row.number < info.lastRow && ctx.Err() == nil; {
		row.number++

		if infos, err = w.readRow(rows, &row, infos); err != nil {
			return err
		}

		// A row that only makes the one above it taller stays empty.
		if row.filled() > 0 {
			merged.fillDown(&row, info.merges[row.number])

			if err := visit(row); err != nil {
				return err
			}
		}
	}

	return ctx.Err()
}

// readRow fills in the row's cells, and returns the infos of the rows below it.
func (w *workbook) readRow(rows *excelize.Rows, row *record, infos []cellInfo) ([]cellInfo, error) {
	more := rows.Next()
	texts, err := rows.Columns()

	switch w.cellsRead += len(texts); {
	case !more:
		return nil, newFileError(damaged)
	case err != nil:
		// The sheet has passed the prescan, and the first row makes excelize decode the shared strings.
		return nil, partError(invalidXML, w.sharedStrings)
	case len(texts) > maxColumns:
		return nil, limitError(tooManyColumns, maxColumns, row.number)
	case w.cellsRead > maxWorkbookText:
		return nil, newFileError(unpacksTooLarge)
	}

	row.cells = row.cells[:0]

	for position, text := range texts {
		var info cellInfo
		if len(infos) > 0 && infos[0].row == row.number && int(infos[0].column) == position+1 {
			info, infos = infos[0], infos[1:]
		}

		row.cells = append(row.cells, w.cellOf(text, info))
	}

	// A cell that the prescan saw and excelize did not would be lost.
	return infos, errorIf(len(infos) > 0 && infos[0].row == row.number, damaged)
}

// cellOf gives a formula's result as it was saved.
func (w *workbook) cellOf(text string, info cellInfo) cell {
	// PostgreSQL cannot store U+0000, so it stays escaped as in the workbook.
	text = strings.ReplaceAll(text, "\x00", "_x0000_")

	switch value := strings.TrimSpace(text); {
	case info.kind == kindText, value == "" && info.kind != kindNoResult:
		return parseCell(text)
	case info.kind == kindBool:
		return cell{text: strconv.FormatBool(value == "1" || value == "true")}
	case info.kind == kindNumber:
		return w.formats[info.style].render(value, w.from1904)
	default:
		return cell{text: value, kind: info.kind}
	}
}
