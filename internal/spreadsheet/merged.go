package spreadsheet

import (
	"encoding/xml"
	"strings"

	"github.com/xuri/excelize/v2"
)

// merge is the first column of a merged range of several rows. A file has the value only in its top cell.
type merge struct {
	position, bottom int32
}

// addMerge records a range such as B2:C5.
func (s *sheetScanner) addMerge(element xml.StartElement) error {
	reference, _ := attribute(element, "ref")

	first, last, isRange := strings.Cut(reference, ":")
	if !isRange {
		return nil
	}

	column, top, firstErr := excelize.CellNameToCoordinates(first)
	_, bottom, lastErr := excelize.CellNameToCoordinates(last)

	if firstErr != nil || lastErr != nil {
		return partError(invalidCell, s.partName)
	}

	if bottom > top {
		s.info.merges[int32(top)] = append(s.info.merges[int32(top)], merge{position: int32(column - 1), bottom: int32(bottom)})
	}

	s.elements++

	return errorIf(s.elements > maxElements, unpacksTooLarge)
}

// mergedCells has, by position, the merged cells that began in the rows above.
type mergedCells []mergedCell

type mergedCell struct {
	cell

	bottom int32
}

// fillDown copies into a row the cells that reach it, and then adds those that start in it.
func (m *mergedCells) fillDown(row *record, starting []merge) {
	for position, above := range *m {
		if row.number <= above.bottom {
			row.cells = padTo(row.cells, position+1)
			row.cells[position] = above.cell
		}
	}

	for _, merged := range starting {
		if position := int(merged.position); position < len(row.cells) {
			*m = padTo(*m, position+1)
			(*m)[position] = mergedCell{cell: row.cells[position], bottom: merged.bottom}
		}
	}
}

func padTo[Item any](items []Item, length int) []Item {
	return append(items, make([]Item, max(length-len(items), 0))...)
}
