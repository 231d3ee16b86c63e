package table

import (
	"context"
	"encoding/xml"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

func (w *workbook) source(one sheet) source {
	return source{sheet: one.name, scan: func(ctx context.Context, visit func(record) error) error {
		return w.walk(ctx, one.part, maxUnpacked, (&sheetReader{book: w, visit: visit}).take)
	}}
}

// sheetReader makes rows of the tokens of a sheet.
type sheetReader struct {
	book  *workbook
	visit func(record) error

	inData bool
	row    record
	// column is the number of the cell in hand, from 1.
	column int
	stored storedCell
	// textBytes is all the text so far, and one more for each cell, an empty one too.
	textBytes int
}

// storedCell is a <c> element.
type storedCell struct {
	kind  string
	style int

	value                         []byte
	inline                        richText
	inValue, hasValue, hasFormula bool
}

func (s *sheetReader) take(token xml.Token) error {
	s.stored.inline.take(token)

	if len(s.stored.value)+s.stored.inline.Len() > maxTokenBytes {
		return cannotRead(unpacksTooLarge)
	}

	switch token := token.(type) {
	case xml.StartElement:
		if s.inData = s.inData || token.Name.Local == "sheetData"; s.inData {
			return s.start(token)
		}
	case xml.CharData:
		if s.stored.inValue {
			s.stored.value = append(s.stored.value, token...)
		}
	case xml.EndElement:
		s.stored.inValue, s.inData = false, s.inData && token.Name.Local != "sheetData"

		if s.inData && token.Name.Local == "c" {
			return s.endCell()
		}

		if s.inData && token.Name.Local == "row" && len(s.row.cells) > 0 {
			defer func() { s.row.cells = s.row.cells[:0] }()

			return s.visit(s.row)
		}
	}

	return nil
}

// start lets a row or a cell that does not give its place follow the one before.
func (s *sheetReader) start(element xml.StartElement) error {
	switch reference := attribute(element, "r"); element.Name.Local {
	case "row":
		number := int(s.row.number) + 1
		if reference != "" {
			number = digits(reference)
		}

		if number <= int(s.row.number) || number > excelize.TotalRows {
			return cannotRead(damaged)
		}

		s.row.number, s.column = int32(number), 0
	case "c":
		column, err := s.column+1, error(nil)
		if reference != "" {
			column, err = excelize.ColumnNameToNumber(strings.TrimRight(reference, "0123456789"))
		}

		if err != nil || column <= s.column || s.row.number == 0 {
			return cannotRead(damaged)
		}

		s.column = column
		s.stored = storedCell{kind: attribute(element, "t"), style: digits(attribute(element, "s")), value: s.stored.value[:0]}
	case "v":
		s.stored.inValue, s.stored.hasValue = true, true
	case "f":
		s.stored.hasFormula = true
	}

	return nil
}

func (s *sheetReader) endCell() error {
	found, ok := s.book.read(&s.stored)

	switch {
	case !ok || s.column <= len(s.row.cells):
		return cannotRead(damaged)
	case found.empty():
		return nil
	case s.column > maxColumns:
		return pastLimit(tooManyColumns, maxColumns, s.row.number)
	}

	if s.textBytes += len(found.text) + s.column - len(s.row.cells); s.textBytes > maxWorkbookText {
		return cannotRead(unpacksTooLarge)
	}

	s.row.cells = append(append(s.row.cells, make([]cell, s.column-1-len(s.row.cells))...), found)

	return nil
}

// read takes a formula's result as it was saved.
func (w *workbook) read(stored *storedCell) (found cell, ok bool) {
	value := strings.TrimSpace(string(stored.value))

	switch {
	case stored.kind == "inlineStr":
		return readCell(unescape(stored.inline.String())), true
	case stored.kind == "str" && stored.hasValue:
		return readCell(unescape(string(stored.value))), true
	case value == "" && stored.hasFormula:
		return cell{kind: uncalculated}, true
	case value == "":
		return cell{}, true
	}

	switch stored.kind {
	case "s":
		text, ok := w.strings.at(value)
		w.allowance -= int64(len(text))

		return readCell(unescape(text)), ok
	case "b":
		return cell{text: strconv.FormatBool(value == "1" || value == "true")}, true
	case "e":
		return cell{text: value, kind: failed}, true
	case "d":
		return cell{text: value, kind: serial}, true
	}

	var format numberFormat
	if 0 <= stored.style && stored.style < len(w.formats) {
		format = w.formats[stored.style]
	}

	amount, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return cell{text: value, kind: failed}, true
	}

	return format.spell(amount, w.from1904), true
}
