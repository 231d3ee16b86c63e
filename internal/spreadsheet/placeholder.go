package spreadsheet

import (
	"math"
	"regexp"
	"strconv"
)

const (
	// firstRealYear is past 1905, in which a spreadsheet shows a year that was typed into a date cell, and past 1909, in
	// which the 1904 date system does.
	firstRealYear = 1910
	// lastRealYear is the last that two digits can stand for.
	lastRealYear = 2068
	// lastHidingYear is the latest of those that programs give a date which has none: 1, 4, 1604, 1900 and 1904.
	lastHidingYear = 1904
	// lastSerial is 31 December 9999.
	lastSerial = 2_958_465
)

// packedPlaceholder is what splitDate does not take: the serials 0 and 1, day 0 as a time, and dates without separators.
var packedPlaceholder = regexp.MustCompile(`^(0+|1|00?:00(:00)?|12:00:00 AM|00010101|17530101|18991230|99991231)$`)

// Placeholder reports whether the cell has what programs and people put for a date that they do not know, such as
// 01.01.1900, 9999-12-31 or 00.00.0000. It records no fault.
func (r Row) Placeholder(column string) bool {
	found := r.cell(column)
	if packedPlaceholder.MatchString(found.text) || isPlaceholderSerial(found) {
		return true
	}

	switch date, ok := splitDate(found.text); {
	case !ok || !date.hasYear || found.kind == kindNumber && date.year >= firstRealYear:
		return false
	case date.day == 0 && date.month == 0, date.year > lastRealYear:
		return true
	case date.year < firstRealYear:
		return min(date.day, date.month) == 0 || date.day == 1 && date.month == 1 || !r.table.hidesYears(column)
	default:
		return false
	}
}

// isPlaceholderSerial reports whether a workbook's number is at or beyond either end of its calendar.
func isPlaceholderSerial(found cell) bool {
	if found.kind != kindNumber {
		return false
	}

	serial, _ := strconv.ParseFloat(found.text, 64)

	return serial <= 1 || math.Floor(serial) == lastSerial
}

// hidesYears reports whether the column has real days that all carry the same made-up year, as 03.04.1900 and 25.12.1900.
func (t *Table) hidesYears(name string) bool {
	column := t.columns[name]
	if column.hiddenYear != nil {
		return *column.hiddenYear
	}

	year, days := 0, map[[2]int]bool{}

	for row := range t.Rows() {
		date, ok := splitDate(row.cell(name).text)
		if !ok || !date.hasYear || min(date.day, date.month) == 0 {
			continue
		}

		if date.year > lastHidingYear || len(days) > 0 && date.year != year {
			clear(days)

			break
		}

		year, days[[2]int{date.month, date.day}] = date.year, true
	}

	// The last days of 1899 are the serials 0 and 1.
	column.hiddenYear = new(len(days) > 1 && year != 1899)

	return *column.hiddenYear
}
