package spreadsheet

import (
	"strings"

	"github.com/xuri/excelize/v2"
)

// merge is the first column of a merged range of several rows. A file has the value only in its top cell.
type merge struct {
	position, bottom int32
}

// noteMerge takes a range such as B2:C5.
func (o *outline) noteMerge(reference string) error {
	first, last, isRange := strings.Cut(reference, ":")
	if !isRange {
		return nil
	}

	column, top, firstErr := excelize.CellNameToCoordinates(first)
	_, bottom, lastErr := excelize.CellNameToCoordinates(last)

	if firstErr != nil || lastErr != nil {
		return cannotRead(damaged)
	}

	if bottom > top {
		o.merges[int32(top)] = append(o.merges[int32(top)], merge{position: int32(column - 1), bottom: int32(bottom)})
	}

	o.elements++

	return refuseIf(o.elements > maxElements, unpacksTooLarge)
}

// overhang has, by position, the merged cells that reach down from the rows above.
type overhang []mergedCell

type mergedCell struct {
	cell

	bottom int32
}

// spread gives a row what it shows of them, and then adds those that begin in it.
func (o *overhang) spread(row *record, beginning []merge) {
	for position, above := range *o {
		if row.number <= above.bottom {
			row.cells = lengthen(row.cells, position+1)
			row.cells[position] = above.cell
		}
	}

	for _, merged := range beginning {
		if position := int(merged.position); position < len(row.cells) {
			*o = lengthen(*o, position+1)
			(*o)[position] = mergedCell{cell: row.cells[position], bottom: merged.bottom}
		}
	}
}

func lengthen[Item any](items []Item, length int) []Item {
	return append(items, make([]Item, max(length-len(items), 0))...)
}
