package spreadsheet

import (
	"bytes"
	"context"
	"encoding/xml"
	"strconv"

	"github.com/xuri/excelize/v2"
)

const (
	// maxElements is for the elements of the shared strings and the merged ranges together.
	maxElements     = 15 * MaxRows
	maxWorkbookText = 2 * MaxBytes
)

// prescan is the one pass over a workbook's text and cells before excelize gets them. Excelize's row iterator does not
// tell a cell's type, style or merged range, and it drops or shifts what is malformed without an error. The methods that
// do tell build a whole sheet in memory.
type prescan struct {
	// stringBytes has the length of each shared string. textBytes counts one as often as it is used, as excelize copies it.
	stringBytes []int32
	textBytes   int
	elements    int
	// missingStrings names the part of the shared strings if the workbook lacks it. Only some workbooks need one.
	missingStrings string
}

// sheetInfo is what excelize's row iterator does not tell of a sheet.
type sheetInfo struct {
	// cells are those that are not text, in the order of the sheet.
	cells []cellInfo
	// lastRow is the last that has a value.
	lastRow int32
	// merges are by their top row.
	merges map[int32][]merge
}

// cellInfo has a row and a column that count from 1.
type cellInfo struct {
	row, style int32
	column     int16
	kind       kind
}

// cellTypes are those of ECMA-376, part 1, 18.18.11, except the types of text.
var cellTypes = map[string]kind{"": kindNumber, "n": kindNumber, "b": kindBool, "d": kindDate, "e": kindError}

func (p *prescan) scanSharedStrings(ctx context.Context, source part) error {
	return source.walk(ctx, func(token xml.Token) error {
		switch token := token.(type) {
		case xml.StartElement:
			if p.elements++; token.Name.Local == "si" {
				p.stringBytes = append(p.stringBytes, 0)
			}
		case xml.CharData:
			if count := len(p.stringBytes); count > 0 {
				p.stringBytes[count-1] += int32(len(token))
			}
		}

		return errorIf(p.elements > maxElements, unpacksTooLarge)
	})
}

func (p *prescan) scanSheet(ctx context.Context, source part) (*sheetInfo, error) {
	scanner := &sheetScanner{prescan: p, partName: source.name, info: &sheetInfo{merges: map[int32][]merge{}}}

	return scanner.info, source.walk(ctx, scanner.visit)
}

// sheetScanner is the state of the prescan within one sheet.
type sheetScanner struct {
	*prescan

	partName string
	info     *sheetInfo

	current                   cellInfo
	cellType                  string
	value                     []byte
	hasValue, hasFormula      bool
	inCell, inValue, pastData bool
}

func (s *sheetScanner) visit(token xml.Token) error {
	if element, ok := token.(xml.StartElement); ok && element.Name.Local == "mergeCell" {
		return s.addMerge(element)
	}

	if s.pastData {
		return nil
	}

	switch token := token.(type) {
	case xml.StartElement:
		return s.startElement(token)
	case xml.CharData:
		if s.inValue {
			s.value = append(s.value, token...)
		}
	case xml.EndElement:
		if s.inValue, s.pastData = false, token.Name.Local == "sheetData"; token.Name.Local == "c" {
			return s.endCell()
		}
	}

	return nil
}

func (s *sheetScanner) startElement(element xml.StartElement) error {
	switch name := element.Name.Local; {
	case s.inValue, s.inCell && (name == "row" || name == "c"):
		return partError(invalidXML, s.partName)
	case name == "row":
		return s.startRow(element)
	case name == "c":
		return s.startCell(element)
	case name == "v", name == "t":
		s.inValue, s.hasValue = true, true
	case name == "f":
		s.hasFormula = true
	}

	return nil
}

// startRow lets a row without a number follow the one before.
func (s *sheetScanner) startRow(element xml.StartElement) (err error) {
	row := int(s.current.row) + 1
	if reference, ok := attribute(element, "r"); ok {
		row, err = strconv.Atoi(reference)
	}

	switch {
	case err != nil || row > excelize.TotalRows:
		return partError(invalidCell, s.partName)
	case row <= int(s.current.row):
		return partError(cellOrder, s.partName)
	}

	s.current = cellInfo{row: int32(row)}

	return nil
}

// startCell lets a cell without an address follow the one before.
func (s *sheetScanner) startCell(element xml.StartElement) error {
	var (
		column              = int(s.current.column) + 1
		style               int64
		columnErr, styleErr error
	)

	if reference, _ := attribute(element, "r"); reference != "" {
		column, _, columnErr = excelize.CellNameToCoordinates(reference)
	}

	if index, ok := attribute(element, "s"); ok {
		style, styleErr = strconv.ParseInt(index, 10, 32)
	}

	switch {
	case columnErr != nil || styleErr != nil || s.current.row == 0 || column > excelize.MaxColumns:
		return partError(invalidCell, s.partName)
	case column <= int(s.current.column):
		return partError(cellOrder, s.partName)
	}

	s.current.column, s.current.style = int16(column), int32(style)
	s.cellType, _ = attribute(element, "t")
	s.value, s.inCell, s.hasValue, s.hasFormula = s.value[:0], true, false, false

	return nil
}

func (s *sheetScanner) endCell() error {
	value := bytes.TrimSpace(s.value)
	if s.inCell = false; len(s.value) == 0 && !s.hasFormula {
		return nil
	}

	switch s.current.kind = cellTypes[s.cellType]; {
	case len(value) == 0 && s.hasFormula && (s.cellType != "str" || !s.hasValue):
		s.current.kind = kindNoResult
	case s.cellType == "s" && s.missingStrings != "":
		return partError(missingPart, s.missingStrings)
	case s.cellType == "s":
		index, err := strconv.Atoi(string(value))
		if err != nil || index < 0 || index >= len(s.stringBytes) {
			return partError(invalidCell, s.partName)
		}

		s.textBytes += int(s.stringBytes[index])
	}

	if s.current.kind != kindText {
		s.info.cells = append(s.info.cells, s.current)
	}

	s.info.lastRow = s.current.row
	s.textBytes += len(s.value)

	return errorIf(s.textBytes > maxWorkbookText, unpacksTooLarge)
}
