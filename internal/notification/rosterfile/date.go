package rosterfile

import (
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

// hasLeft reports whether the row's leaving date is before today. The day itself is the last at work.
func hasLeft(row spreadsheet.Row, now time.Time) bool {
	if row.Empty("leaving_date") || row.Placeholder("leaving_date") {
		return false
	}

	moment, ok := row.Moment("leaving_date")
	date, _ := dateOf(moment, now) // A day more or less is not worth a refusal.

	return ok && date.Format(time.DateOnly) < now.Format(time.DateOnly)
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
