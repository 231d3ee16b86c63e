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
	maxRanges        = 50_000
	maxCells         = 1000
	maxCellsPerFault = 100
)

// Fault is one thing wrong with a cell, a row or a file.
type Fault struct {
	Cause apiv1.TableFaultCause
	// Arguments are pairs of a key and a value. Rows are grouped by them, so they must not vary from row to row.
	Arguments []string
	// Detail and OtherRow belong to one row.
	Detail   string
	OtherRow int32
	// OneExample lists only the first cell, since the others would say the same.
	OneExample bool
}

// faultSet groups faults by their cause, column and arguments.
type faultSet struct {
	groups []*faultGroup
	byKey  map[groupKey]*faultGroup
	cells  int
}

type groupKey struct {
	cause             apiv1.TableFaultCause
	column, arguments string
}

type faultGroup struct {
	Fault

	column string
	rows   []int32
	cells  []*apiv1.FaultyCell
}

// add records a fault. Row 0 stands for the whole file.
func (f *faultSet) add(row int32, column, value string, fault Fault) {
	key := groupKey{fault.Cause, column, strings.Join(fault.Arguments, "\x00")}

	group := f.byKey[key]
	if group == nil {
		if f.byKey == nil {
			f.byKey = map[groupKey]*faultGroup{}
		}

		group = &faultGroup{Fault: fault, column: column}
		f.byKey[key], f.groups = group, append(f.groups, group)
	}

	if row == 0 || len(group.rows) > 0 && group.rows[len(group.rows)-1] == row {
		return
	}

	group.rows = append(group.rows, row)

	if len(group.cells) == 0 || !fault.OneExample && len(group.cells) < maxCellsPerFault && f.cells < maxCells {
		f.cells++

		group.cells = append(group.cells,
			&apiv1.FaultyCell{Row: row, Value: excerpt(value, 60), Detail: excerpt(fault.Detail, 300), OtherRow: fault.OtherRow})
	}
}

func (f *faultSet) list() (faults []*apiv1.TableFault, badRows int32) {
	for _, group := range f.groups {
		slices.Sort(group.rows)
		slices.SortStableFunc(group.cells, func(a, b *apiv1.FaultyCell) int { return cmp.Compare(a.GetRow(), b.GetRow()) })
	}

	slices.SortStableFunc(f.groups, func(a, b *faultGroup) int {
		return slices.Compare(a.rows[:min(1, len(a.rows))], b.rows[:min(1, len(b.rows))])
	})

	listed, ranges := map[int32]bool{}, 0

	for _, group := range f.groups {
		fault := &apiv1.TableFault{
			Cause: group.Cause, Column: group.column, Arguments: map[string]string{}, RowCount: int32(len(group.rows)), Cells: group.cells,
		}

		for pair := range slices.Chunk(group.Arguments, 2) {
			fault.Arguments[pair[0]] = excerpt(pair[1], 1000)
		}

		fault.Message, fault.Remedy = explain(fault)

		for _, row := range group.rows {
			switch last := len(fault.GetRows()) - 1; {
			case last >= 0 && row-fault.GetRows()[last].GetLast() <= 1:
				fault.Rows[last].Last = row
			case last < 0 || ranges < maxRanges || !listed[row]:
				fault.Rows = append(fault.Rows, &apiv1.RowRange{First: row, Last: row})
				ranges++
			}

			listed[row] = true
		}

		faults = append(faults, fault)
	}

	return faults, int32(len(listed))
}

// reportError has the first few faults in its message, for a caller that does not look at the report.
func reportError(report *apiv1.TableReport) error {
	const maxInMessage = 5

	var parts []string

	for _, fault := range report.GetFaults() {
		if len(fault.GetCells()) == 0 {
			parts = append(parts, fault.GetMessage()+"; "+fault.GetRemedy())
		}

		for _, example := range fault.GetCells() {
			parts = append(parts, Describe(fault, example)+"; "+fault.GetRemedy())
		}
	}

	message := "nothing was imported: " + strings.Join(parts[:min(maxInMessage, len(parts))], ". ")
	if len(parts) > maxInMessage {
		message += fmt.Sprintf(". The error's detail has every fault (bad rows: %d)", report.GetBadRowCount())
	}

	return &apierror.Error{Reason: apiv1.ErrorReason_ERROR_REASON_INVALID_TABLE, Message: message, Table: report}
}

// Describe formats one case of a fault as a line, without its remedy.
func Describe(fault *apiv1.TableFault, example *apiv1.FaultyCell) string {
	line := fmt.Sprintf("row %d", example.GetRow())

	if fault.GetColumn() != "" {
		line += ", column " + fault.GetColumn()
	}

	if example.GetValue() != "" {
		line += fmt.Sprintf(" (%q)", example.GetValue())
	}

	line += ": " + fault.GetMessage()

	if example.GetOtherRow() != 0 {
		line += fmt.Sprintf(": row %d", example.GetOtherRow())
	}

	return strings.TrimSuffix(line+": "+example.GetDetail(), ": ")
}

// excerpt returns a short, valid copy, which does not keep the whole file alive.
func excerpt(text string, length int) string {
	short := strings.ToValidUTF8(fmt.Sprintf("%.*s", length, text), "\uFFFD")
	if len(short) < len(text) && len([]rune(short)) == length {
		return string([]rune(short)[:length-1]) + "…"
	}

	return short
}
