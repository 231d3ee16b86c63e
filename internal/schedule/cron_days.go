package schedule

import "time"

const (
	daysPerWeek   = 7
	weeksPerMonth = 5 // the most times that one weekday can come in a month
)

// A dayRule is the two day fields of a cron expression.
type dayRule struct {
	dates       set  // 15
	beforeLast  set  // L is 0, and L-3 is 3
	nearDates   set  // 15W
	lastWorkday bool // LW

	// weekdays holds, for each week of the month, the weekdays that match in it. FRI is in all
	// five, and FRI#2 only in the second.
	weekdays     [weeksPerMonth]set
	lastWeekdays set // FRIL

	// both is set when a field starts with a star, so that a day must match both fields.
	both bool
}

// A monthShape is all that a dayRule needs to know about a month.
type monthShape struct {
	length  int
	opening time.Weekday
}

// in returns the matching dates of a month, numbered from 1.
func (r *dayRule) in(shape monthShape) set {
	if r.both {
		return r.byDate(shape) & r.byWeekday(shape)
	}

	return r.byDate(shape) | r.byWeekday(shape)
}

func (r *dayRule) byDate(shape monthShape) set {
	dates := r.dates.below(shape.length + 1)

	for index := range r.beforeLast.below(shape.length).size() {
		dates.add(shape.length - r.beforeLast.at(index))
	}

	for index := range r.nearDates.below(shape.length + 1).size() {
		dates.add(shape.nearestWorkday(r.nearDates.at(index)))
	}

	if r.lastWorkday {
		dates.add(shape.nearestWorkday(shape.length))
	}

	return dates
}

func (r *dayRule) byWeekday(shape monthShape) set {
	dates := shape.weekFrom(shape.length-daysPerWeek+1, r.lastWeekdays)

	for week, weekdays := range r.weekdays {
		dates |= shape.weekFrom(week*daysPerWeek+1, weekdays)
	}

	return dates.below(shape.length + 1)
}

// weekFrom returns those of the seven dates from start that fall on the given weekdays.
func (s monthShape) weekFrom(start int, weekdays set) set {
	fortnight := weekdays | weekdays<<daysPerWeek

	return (fortnight >> s.weekday(start)).below(daysPerWeek) << start
}

func (s monthShape) weekday(date int) time.Weekday {
	return (s.opening + time.Weekday(date-1)) % daysPerWeek
}

// nearestWorkday returns the Monday to Friday nearest a date, without leaving the month.
func (s monthShape) nearestWorkday(date int) int {
	switch weekday := s.weekday(date); {
	case weekday == time.Saturday && date == 1:
		return date + 2
	case weekday == time.Saturday:
		return date - 1
	case weekday == time.Sunday && date == s.length:
		return date - 2
	case weekday == time.Sunday:
		return date + 1
	default:
		return date
	}
}
