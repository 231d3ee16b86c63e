package rosterfile

import (
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

func readBirthday(row spreadsheet.Row, now time.Time) time.Time {
	moment, _ := row.Anniversary("date")

	date, known := dateOf(moment, now)
	if !known {
		row.Note("date", spreadsheet.Fault{Cause: spreadsheet.ZoneNeeded})
	}

	return date
}

// readLastDay returns the row's last day at work, or the zero time if it has none.
func readLastDay(row spreadsheet.Row, now time.Time) time.Time {
	if isBlank(row.Peek("leaving_date")) || row.Placeholder("leaving_date") {
		return time.Time{}
	}

	moment, ok := row.Moment("leaving_date")
	if !ok || isEpoch(moment) {
		return time.Time{}
	}

	date, _ := dateOf(moment, now) // A day more or less is not worth a refusal.

	return dayOf(date)
}

func isBlank(text string) bool {
	text = strings.Trim(text, "-–—./_ ")

	return text == "" || strings.EqualFold(text, "null")
}

// leavesBefore reports whether there is a last day, and it is before the date.
func leavesBefore(lastDay, date time.Time) bool {
	return !lastDay.IsZero() && lastDay.Before(date)
}

// nextBirthday may be today. A 29 February that its year lacks is 1 March, the later of the days that can stand in for it.
func nextBirthday(of *entry, today time.Time) time.Time {
	in := func(year int) time.Time {
		return time.Date(year, time.Month(of.GetMonth()), int(of.GetDay()), 0, 0, 0, 0, time.UTC)
	}

	if next := in(today.Year()); !next.Before(today) {
		return next
	}

	return in(today.Year() + 1)
}

// isEpoch reports whether the moment is 1 January 1970, or the instant at which that day began in some zone.
func isEpoch(moment spreadsheet.Moment) bool {
	epoch := time.Unix(0, 0)

	return dayOf(moment.Time).Equal(epoch) || moment.HasOffset && moment.Time.Sub(epoch).Abs() <= 14*time.Hour
}

// epochIsPlaceholder reports whether far more rows have 1 January 1970, a program's date zero, than can be born on it.
func epochIsPlaceholder(table *spreadsheet.Table, now time.Time) bool {
	const leastRows, timesAnyOther = 10, 5

	onEpoch, mostOnOther, others := 0, 0, map[time.Time]int{}

	for row := range table.Rows() {
		switch moment, ok := row.PeekMoment("date"); {
		case !ok || row.Placeholder("date"):
		case isEpoch(moment):
			onEpoch++
		default:
			date, _ := dateOf(moment, now)
			others[dayOf(date)]++
			mostOnOther = max(mostOnOther, others[dayOf(date)])
		}
	}

	return onEpoch >= leastRows && onEpoch > timesAnyOther*mostOnOther
}

// dayOf returns the date that the wall clock shows, as midnight in UTC.
func dayOf(at time.Time) time.Time {
	return time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
}

// dateOf returns a time whose wall clock shows the date that a cell means. Programs export a date as the instant of its
// midnight, so 1985-04-02T21:00:00Z is 3 April in Istanbul.
func dateOf(moment spreadsheet.Moment, now time.Time) (date time.Time, known bool) {
	written, zone := moment.Time, now.Location()

	switch {
	case !moment.HasOffset || sinceMidnight(written) == 0:
		return written, true
	case zone == time.UTC:
		// The zone has not been set. A time after noon may be tomorrow's midnight further east.
		return written, sinceMidnight(written) <= 12*time.Hour
	}

	// Some programs apply one of today's offsets to every year, although Istanbul's winters were at +02 until 2016.
	for _, month := range []time.Month{time.January, time.July} {
		_, offset := time.Date(now.Year(), month, 1, 0, 0, 0, 0, zone).Zone()

		if shifted := written.In(time.FixedZone("", offset)); sinceMidnight(shifted) == 0 {
			return shifted, true
		}
	}

	return written.In(zone), true
}

func sinceMidnight(at time.Time) time.Duration {
	hour, minute, second := at.Clock()

	return time.Duration(hour*3600+minute*60+second) * time.Second
}
