package spreadsheet

import (
	"regexp"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

const (
	dayFirst     = apiv1.DateOrder_DATE_ORDER_DAY_FIRST
	monthFirst   = apiv1.DateOrder_DATE_ORDER_MONTH_FIRST
	unknownOrder = apiv1.DateOrder_DATE_ORDER_UNSPECIFIED
)

// Moment is a date, and perhaps a time on it.
type Moment struct {
	// Time is in UTC where the cell gives no offset: then it is what a wall clock shows, and not yet an instant.
	Time      time.Time
	HasClock  bool
	HasOffset bool
}

// Moment returns a date or a date with a time, written in any of the usual ways.
func (r Row) Moment(column string) (Moment, bool) {
	return r.moment(column, true)
}

// Anniversary is Moment for a date that need not have a year. Such a date is put in a leap year.
func (r Row) Anniversary(column string) (Moment, bool) {
	return r.moment(column, false)
}

// PeekMoment is Moment for a row that may be left out: it records no fault.
func (r Row) PeekMoment(column string) (Moment, bool) {
	found, fault := r.parseMoment(column, true)

	return found, fault == nil
}

func (r Row) moment(column string, needsYear bool) (Moment, bool) {
	if r.Text(column) == "" {
		return Moment{}, false
	}

	found, fault := r.parseMoment(column, needsYear)
	if fault != nil {
		r.Note(column, *fault)
	}

	return found, fault == nil
}

func (r Row) parseMoment(column string, needsYear bool) (Moment, *Fault) {
	text, bare := r.Peek(column), r.cell(column).kind == kindNumber
	if bare && r.table.hasSerialDates(column) {
		text, bare = numberFormat{date: true}.render(text, r.table.from1904).text, false
	}

	date, ok := splitDate(text)
	if !ok || bare || needsYear && !date.hasYear {
		return Moment{}, &Fault{Cause: notADate}
	}

	if date.ambiguous && date.day != date.month && min(date.day, date.month) <= 12 {
		switch r.table.orderOf(column) {
		case unknownOrder:
			return Moment{}, &Fault{Cause: ambiguousDate}
		case monthFirst:
			date.day, date.month = date.month, date.day
		case dayFirst:
		}
	}

	found, ok := date.moment()
	if !ok {
		return found, &Fault{Cause: notADate}
	}

	return found, nil
}

// orderOf returns the order that the upload gives, or else the one that all the column's dates agree on.
func (t *Table) orderOf(name string) apiv1.DateOrder {
	if t.order != unknownOrder {
		return t.order
	}

	column := t.columns[name]
	if column.order != nil {
		return *column.order
	}

	var provesDayFirst, provesMonthFirst bool

	for row := range t.Rows() {
		if date, ok := splitDate(row.cell(name).text); ok && date.ambiguous {
			provesDayFirst = provesDayFirst || date.day > 12 && date.month <= 12
			provesMonthFirst = provesMonthFirst || date.month > 12 && date.day <= 12
		}
	}

	switch {
	case provesDayFirst == provesMonthFirst:
		column.order = new(unknownOrder)
	case provesDayFirst:
		column.order = new(dayFirst)
	default:
		column.order = new(monthFirst)
	}

	return *column.order
}

var (
	fiveDigits = regexp.MustCompile(`^[1-9]\d{4}(\.\d+)?$`)
	// packedDate is 030485 after a spreadsheet has dropped its zero.
	packedDate = regexp.MustCompile(`^\d(0[1-9]|1[0-2])\d\d$`)
)

// hasSerialDates reports whether the column's numbers are a workbook's dates that have lost their format. Other numbers
// may as well be years, ages or 3.04.
func (t *Table) hasSerialDates(name string) bool {
	column := t.columns[name]
	if column.serials != nil {
		return *column.serials
	}

	all, proven := true, false

	for row := range t.Rows() {
		if found := row.cell(name); found.kind == kindNumber && !isPlaceholderSerial(found) {
			all, proven = all && fiveDigits.MatchString(found.text), proven || !packedDate.MatchString(found.text)
		}
	}

	column.serials = new(all && proven)

	return *column.serials
}
