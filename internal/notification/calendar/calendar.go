// Package calendar knows on which days the approvers work, and so which days an approval mail asks for. Its dates are
// midnights in UTC. It needs no database.
package calendar

import (
	"slices"
	"time"
)

// MaxDaysAhead is how far ahead a day can be prepared: a holiday of two weeks, with its three weekends.
const MaxDaysAhead = 16

// Calendar is the approvers' working days.
type Calendar struct {
	// WorkingDays run from 1 for Monday to 7 for Sunday. With none, every day is one.
	WorkingDays []int
	// Holidays are written as in 2027-04-23.
	Holidays []string
}

// LastPreparable is the last day that can be prepared today.
func LastPreparable(today time.Time) time.Time {
	return today.AddDate(0, 0, MaxDaysAhead)
}

// DaysToAskFor returns today, and the days off that follow it. Today may be a day off itself, so that a day which the
// last working day could not ask for is still asked for as early as can be.
func (c Calendar) DaysToAskFor(today time.Time) []time.Time {
	dates := []time.Time{today}

	for next := today.AddDate(0, 0, 1); !c.works(next) && !next.After(LastPreparable(today)); next = next.AddDate(0, 0, 1) {
		dates = append(dates, next)
	}

	return dates
}

func (c Calendar) works(date time.Time) bool {
	weekday := (int(date.Weekday())+6)%7 + 1

	return (len(c.WorkingDays) == 0 || slices.Contains(c.WorkingDays, weekday)) && !slices.Contains(c.Holidays, date.Format(time.DateOnly))
}
