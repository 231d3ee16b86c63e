package spreadsheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// These keep the report of 200,000 bad rows under 3 MiB.
const (
	maxRanges       = 50_000
	maxCells        = 1000
	maxCellsOfFault = 100
)

// Fault is one thing wrong with a cell, a row or a file.
type Fault struct {
	Cause apiv1.TableFaultCause
	// Arguments are pairs of a key and a value. Rows are grouped by them, so they must not vary from row to row.
	Arguments []string
	// Detail and OtherRow belong to one row.
	Detail   string
	OtherRow int32
}

// findings gathers faults by their cause and their column.
type findings struct {
	groups []*group
	byKey  map[groupKey]*group
	cells  int
}

type groupKey struct {
	cause             apiv1.TableFaultCause
	column, arguments string
}

type group struct {
	Fault

	column string
	rows   []int32
	cells  []*apiv1.FaultyCell
}

// add takes row 0 for the whole file.
func (f *findings) add(row int32, column, value string, found Fault) {
	key := groupKey{found.Cause, column, strings.Join(found.Arguments, "\x00")}

	same := f.byKey[key]
	if same == nil {
		if f.byKey == nil {
			f.byKey = map[groupKey]*group{}
		}

		same = &group{Fault: found, column: column}
		f.byKey[key], f.groups = same, append(f.groups, same)
	}

	if row == 0 || len(same.rows) > 0 && same.rows[len(same.rows)-1] == row {
		return
	}

	same.rows = append(same.rows, row)

	if len(same.cells) == 0 || len(same.cells) < maxCellsOfFault && f.cells < maxCells {
		f.cells++

		same.cells = append(same.cells,
			&apiv1.FaultyCell{Row: row, Value: excerpt(value, 60), Detail: excerpt(found.Detail, 300), OtherRow: found.OtherRow})
	}
}

func (f *findings) list() (faults []*apiv1.TableFault, badRows int32) {
	for _, same := range f.groups {
		slices.Sort(same.rows)
		slices.SortStableFunc(same.cells, func(a, b *apiv1.FaultyCell) int { return cmp.Compare(a.GetRow(), b.GetRow()) })
	}

	slices.SortStableFunc(f.groups, func(a, b *group) int {
		return slices.Compare(a.rows[:min(1, len(a.rows))], b.rows[:min(1, len(b.rows))])
	})

	listed, ranges := map[int32]bool{}, 0

	for _, same := range f.groups {
		found := &apiv1.TableFault{
			Cause: same.Cause, Column: same.column, Arguments: map[string]string{}, RowCount: int32(len(same.rows)), Cells: same.cells,
		}

		for pair := range slices.Chunk(same.Arguments, 2) {
			found.Arguments[pair[0]] = excerpt(pair[1], 1000)
		}

		found.Message, found.Remedy = explain(found)

		for _, row := range same.rows {
			switch last := len(found.GetRows()) - 1; {
			case last >= 0 && row-found.GetRows()[last].GetLast() <= 1:
				found.Rows[last].Last = row
			case last < 0 || ranges < maxRanges || !listed[row]:
				found.Rows = append(found.Rows, &apiv1.RowRange{First: row, Last: row})
				ranges++
			}

			listed[row] = true
		}

		faults = append(faults, found)
	}

	return faults, int32(len(listed))
}

// refusal has the first few faults in its message, for a caller that does not look at the report.
func refusal(report *apiv1.TableReport) error {
	const told = 5

	var parts []string

	for _, found := range report.GetFaults() {
		if len(found.GetCells()) == 0 {
			parts = append(parts, found.GetMessage()+"; "+found.GetRemedy())
		}

		for _, faulty := range found.GetCells() {
			parts = append(parts, Describe(found, faulty)+"; "+found.GetRemedy())
		}
	}

	message := "nothing was imported: " + strings.Join(parts[:min(told, len(parts))], ". ")
	if len(parts) > told {
		message += fmt.Sprintf(". The error's detail has every fault (bad rows: %d)", report.GetBadRowCount())
	}

	return &apierror.Error{Reason: apiv1.ErrorReason_ERROR_REASON_INVALID_TABLE, Message: message, Table: report}
}

// Describe tells one case of a fault in a line, without its remedy.
func Describe(found *apiv1.TableFault, faulty *apiv1.FaultyCell) string {
	line := fmt.Sprintf("row %d", faulty.GetRow())

	if found.GetColumn() != "" {
		line += ", column " + found.GetColumn()
	}

	if faulty.GetValue() != "" {
		line += fmt.Sprintf(" (%q)", faulty.GetValue())
	}

	line += ": " + found.GetMessage()

	if faulty.GetOtherRow() != 0 {
		line += fmt.Sprintf(": row %d", faulty.GetOtherRow())
	}

	return strings.TrimSuffix(line+": "+faulty.GetDetail(), ": ")
}

// excerpt returns a short, valid copy, which does not keep the whole file alive.
func excerpt(text string, length int) string {
	short := strings.ToValidUTF8(fmt.Sprintf("%.*s", length, text), "\uFFFD")
	if len(short) < len(text) && len([]rune(short)) == length {
		return string([]rune(short)[:length-1]) + "…"
	}

	return short
}
