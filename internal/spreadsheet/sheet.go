package spreadsheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// outline is what excelize does not tell of a sheet: which cells are not text. Making it refuses the cells that
// excelize would silently shift or drop.
type outline struct {
	*survey

	// notes are in the order of the sheet. lastRow is the last that holds anything.
	notes   []note
	lastRow int32
	// merges are by their top row.
	merges map[int32][]merge

	hand                            note
	value                           []byte
	inCell, inValue, hasValue, past bool
	hasFormula                      bool
	storedAs                        string
}

// note gives the kind of one cell. Its row and column count from 1.
type note struct {
	row, style int32
	column     int16
	kind       kind
}

// storedKinds are the types of ECMA-376, part 1, 18.18.11, but for those of text.
var storedKinds = map[string]kind{"": number, "n": number, "b": boolean, "d": serial, "e": failed}

func (o *outline) take(token xml.Token) error {
	if element, ok := token.(xml.StartElement); ok && element.Name.Local == "mergeCell" {
		return o.noteMerge(attribute(element, "ref"))
	}

	if o.past {
		return nil
	}

	switch token := token.(type) {
	case xml.StartElement:
		return o.start(token)
	case xml.CharData:
		if o.inValue {
			o.value = append(o.value, token...)
		}
	case xml.EndElement:
		if o.inValue, o.past = false, token.Name.Local == "sheetData"; token.Name.Local == "c" {
			return o.endCell()
		}
	}

	return nil
}

// start lets a row or a cell that does not give its place follow the one before.
func (o *outline) start(element xml.StartElement) (err error) {
	sound := !o.inValue

	switch reference := attribute(element, "r"); element.Name.Local {
	case "row":
		row := int(o.hand.row) + 1
		if reference != "" {
			row, err = strconv.Atoi(reference)
		}

		sound = !o.inCell && int(o.hand.row) < row && row <= excelize.TotalRows
		o.hand = note{row: int32(row)}
	case "c":
		column := int(o.hand.column) + 1
		if reference != "" {
			column, _, err = excelize.CellNameToCoordinates(reference)
		}

		style, styleErr := strconv.ParseInt(cmp.Or(attribute(element, "s"), "0"), 10, 32)

		sound = !o.inCell && styleErr == nil && o.hand.row > 0 && int(o.hand.column) < column && column <= excelize.MaxColumns
		o.hand.column, o.hand.style, o.storedAs = int16(column), int32(style), attribute(element, "t")
		o.value, o.inCell, o.hasValue, o.hasFormula = o.value[:0], true, false, false
	case "v", "t":
		o.inValue, o.hasValue = true, true
	case "f":
		o.hasFormula = true
	}

	return refuseIf(err != nil || !sound, damaged)
}

func (o *outline) endCell() error {
	value := bytes.TrimSpace(o.value)
	if o.inCell = false; len(o.value) == 0 && !o.hasFormula {
		return nil
	}

	switch o.hand.kind = storedKinds[o.storedAs]; {
	case len(value) == 0 && o.hasFormula && (o.storedAs != "str" || !o.hasValue):
		o.hand.kind = uncalculated
	case o.storedAs == "s":
		index, err := strconv.Atoi(string(value))
		if err != nil || index < 0 || index >= len(o.stringBytes) {
			return cannotRead(damaged)
		}

		o.textBytes += int(o.stringBytes[index])
	}

	if o.hand.kind != typed {
		o.notes = append(o.notes, o.hand)
	}

	o.lastRow = o.hand.row
	o.textBytes += len(o.value)

	return refuseIf(o.textBytes > maxWorkbookText, unpacksTooLarge)
}
