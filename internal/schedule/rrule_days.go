package schedule

import (
	"slices"
	"time"
)

const monthsPerYear = 12

// ruleDays are the days of a recurrence rule. A day is named by the wall time of its midnight.
type ruleDays struct {
	ruleParts

	// firstPeriod is the number of the week, the month or the year in which the rule starts.
	firstPeriod int64
}

// days takes from the start whatever the rule leaves open, such as the weekday of FREQ=WEEKLY.
func (p *ruleParts) days(startWall int64) *ruleDays {
	days, start := &ruleDays{ruleParts: *p}, utc(startWall)
	days.firstPeriod = days.periodNumber(midnightOf(startWall))

	switch {
	case p.frequency < weekly || len(p.weekdays)+len(p.monthDays)+len(p.yearDays)+len(p.weeks) > 0:
	case p.frequency == weekly:
		days.weekdays = []ruleWeekday{{weekday: start.Weekday()}}
	default:
		if days.monthDays = []int{start.Day()}; p.frequency == yearly && p.months == 0 {
			days.months.add(int(start.Month()))
		}
	}

	return days
}

func (d *ruleDays) has(day int64) bool {
	if d.frequency >= weekly && (d.periodNumber(day)-d.firstPeriod)%d.interval != 0 {
		return false
	}

	date := utc(day)

	return (d.months == 0 || d.months.has(int(date.Month()))) &&
		(d.weekdays == nil || d.hasWeekday(date)) &&
		(d.monthDays == nil || placeInMonth(date).among(d.monthDays)) &&
		(d.yearDays == nil || placeInYear(date).among(d.yearDays)) &&
		// A week belongs to the year that has its fourth day.
		(d.weeks == nil || placeInYear(utc(d.weekOpening(day)+3*secondsPerDay)).inWeeks().among(d.weeks))
}

func (d *ruleDays) hasWeekday(date time.Time) bool {
	place := placeInMonth
	if d.frequency == yearly && d.months == 0 {
		place = placeInYear
	}

	return slices.ContainsFunc(d.weekdays, func(day ruleWeekday) bool {
		return day.weekday == date.Weekday() && (day.ordinal == 0 || place(date).inWeeks().is(day.ordinal))
	})
}

func (d *ruleDays) weekOpening(day int64) int64 {
	return day - floorMod(int64(utc(day).Weekday()-d.weekStart), daysPerWeek)*secondsPerDay
}

// periodNumber numbers the week, the month or the year of a day, so that INTERVAL can count them.
func (d *ruleDays) periodNumber(day int64) int64 {
	if d.frequency == weekly {
		return floorDiv(d.weekOpening(day), periodSeconds[weekly])
	}

	year, month, _ := utc(day).Date()
	if d.frequency == monthly {
		return int64(year*monthsPerYear + int(month))
	}

	return int64(year)
}

// period returns the first day of the week, the month or the year of a day, and that of the next.
func (d *ruleDays) period(day int64) (opening, end int64) {
	if d.frequency == weekly {
		return d.weekOpening(day), d.weekOpening(day) + periodSeconds[weekly]
	}

	place := placeInYear(utc(day))
	if d.frequency == monthly {
		place = placeInMonth(utc(day))
	}

	return day - int64(place.before)*secondsPerDay, day + int64(place.after+1)*secondsPerDay
}

// A dayPlace says how many days of a month or a year come before a day, and how many after it.
type dayPlace struct {
	before, after int
}

func placeInMonth(date time.Time) dayPlace {
	year, month, day := date.Date()

	return dayPlace{before: day - 1, after: daysIn(year, month) - day}
}

func placeInYear(date time.Time) dayPlace {
	length := time.Date(date.Year(), time.December, maxDaysPerMonth, 0, 0, 0, 0, time.UTC).YearDay()

	return dayPlace{before: date.YearDay() - 1, after: length - date.YearDay()}
}

// inWeeks counts only the days that have the same weekday.
func (p dayPlace) inWeeks() dayPlace {
	return dayPlace{before: p.before / daysPerWeek, after: p.after / daysPerWeek}
}

func (p dayPlace) is(ordinal int) bool {
	return ordinal == p.before+1 || ordinal == -p.after-1
}

func (p dayPlace) among(ordinals []int) bool {
	return slices.ContainsFunc(ordinals, p.is)
}
