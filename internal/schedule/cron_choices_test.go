package schedule_test

import (
	"math/rand/v2"
	"time"
)

// A choice is the text of a cron field beside its meaning, so that the walks share no code with the
// parser.
type choice struct {
	text    string
	matches func(wall time.Time) bool
}

var anything = choice{"*", func(time.Time) bool { return true }}

var minuteChoices = []choice{
	{"0", func(wall time.Time) bool { return wall.Minute() == 0 }},
	{"30", func(wall time.Time) bool { return wall.Minute() == 30 }},
	{"5,55", func(wall time.Time) bool { return wall.Minute() == 5 || wall.Minute() == 55 }},
	{"0/15", func(wall time.Time) bool { return wall.Minute()%15 == 0 }},
	{"*/20", func(wall time.Time) bool { return wall.Minute()%20 == 0 }},
}

var hourChoices = []choice{
	anything,
	{"*/2", func(wall time.Time) bool { return wall.Hour()%2 == 0 }},
	{"0", func(wall time.Time) bool { return wall.Hour() == 0 }},
	{"2", func(wall time.Time) bool { return wall.Hour() == 2 }},
	{"1,23", func(wall time.Time) bool { return wall.Hour() == 1 || wall.Hour() == 23 }},
	{"0-3", func(wall time.Time) bool { return wall.Hour() <= 3 }},
	{"0-23", anything.matches},
}

var dateChoices = []choice{
	anything,
	{"*/2", func(wall time.Time) bool { return wall.Day()%2 == 1 }},
	{"29-31", func(wall time.Time) bool { return wall.Day() >= 29 }},
	{"L", func(wall time.Time) bool { return wall.Day() == lastDate(wall) }},
	{"L-28", func(wall time.Time) bool { return wall.Day() == lastDate(wall)-28 }},
	{"LW", func(wall time.Time) bool { return isNearestWorkday(wall, lastDate(wall)) }},
	{"1W", func(wall time.Time) bool { return isNearestWorkday(wall, 1) }},
	{"30W", func(wall time.Time) bool { return isNearestWorkday(wall, 30) }},
}

var weekdayChoices = []choice{
	anything,
	{"*/3", func(wall time.Time) bool { return wall.Weekday()%3 == 0 }},
	{"SAT-SUN", func(wall time.Time) bool { return !isWorkday(wall) }},
	{"2L", func(wall time.Time) bool { return wall.Weekday() == time.Tuesday && wall.Day()+7 > lastDate(wall) }},
	{"7#1", func(wall time.Time) bool { return wall.Weekday() == time.Sunday && wall.Day() <= 7 }},
	{"FRI#5", func(wall time.Time) bool { return wall.Weekday() == time.Friday && wall.Day() > 28 }},
}

func pick(random *rand.Rand, choices []choice) choice {
	return choices[random.IntN(len(choices))]
}

func lastDate(day time.Time) int {
	return day.AddDate(0, 0, 1-day.Day()).AddDate(0, 1, -1).Day()
}

func isWorkday(day time.Time) bool {
	return day.Weekday() != time.Saturday && day.Weekday() != time.Sunday
}

func isNearestWorkday(day time.Time, date int) bool {
	for _, distance := range []int{0, -1, 1, -2, 2} {
		candidate := day.AddDate(0, 0, date+distance-day.Day())

		if candidate.Month() == day.Month() && isWorkday(candidate) {
			return date <= lastDate(day) && candidate.Equal(day)
		}
	}

	return false
}
