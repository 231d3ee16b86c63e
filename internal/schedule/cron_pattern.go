package schedule

import "time"

// A pattern is the set of wall times that a cron expression matches. It knows nothing of zones.
// Its methods work a month at a time, and take a range that includes both ends.
type pattern struct {
	seconds, minutes, hours, months set
	days                            dayRule
}

func (p *pattern) first(low, high int64) (int64, bool) {
	for low <= high {
		current := p.monthAt(low)

		if passed := current.matchesBefore(low); passed < current.matchesBefore(current.end) {
			wall := current.match(passed)

			return wall, wall <= high
		}

		low = current.end
	}

	return 0, false
}

func (p *pattern) count(low, high int64) int64 {
	var total int64

	for low <= high {
		current := p.monthAt(low)
		total += int64(current.matchesBefore(min(high+1, current.end)) - current.matchesBefore(low))
		low = current.end
	}

	return total
}

// hasDate reports whether the day fields match the date of a wall time.
func (p *pattern) hasDate(wall int64) bool {
	current := p.monthAt(wall)

	return current.digits[0].has(int((wall - current.start) / secondsPerDay))
}

// canMatch reports whether any date matches. A month's matches depend only on its length and its
// first weekday, and every such pairing comes round within 40 years.
func (p *pattern) canMatch() bool {
	const commonYear, leapYear = 2023, 2024

	for name := time.January; name <= time.December; name++ {
		if !p.months.has(int(name)) {
			continue
		}

		for opening := range time.Weekday(daysPerWeek) {
			if p.days.in(monthShape{daysIn(commonYear, name), opening}) != 0 ||
				p.days.in(monthShape{daysIn(leapYear, name), opening}) != 0 {
				return true
			}
		}
	}

	return false
}

func (p *pattern) monthAt(wall int64) month {
	year, name, _ := utc(wall).Date()
	opening := time.Date(year, name, 1, 0, 0, 0, 0, time.UTC)
	length := daysIn(year, name)

	var days set
	if p.months.has(int(name)) {
		// A month counts its days from 0, as it does its hours.
		days = p.days.in(monthShape{length, opening.Weekday()}) >> 1
	}

	return month{
		start:  opening.Unix(),
		end:    opening.Unix() + int64(length)*secondsPerDay,
		digits: [...]set{days, p.hours, p.minutes, p.seconds},
	}
}

func daysIn(year int, name time.Month) int {
	return time.Date(year, name+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// A month holds a pattern's matches in one calendar month. They are every combination of a day, an
// hour, a minute and a second, so they can be numbered like the readings of an odometer, and both
// counted and found without a walk.
type month struct {
	start, end int64
	digits     [4]set
}

// digitSeconds is how long one step of each of a month's digits lasts.
var digitSeconds = [...]int{secondsPerDay, secondsPerHour, secondsPerMinute, 1}

// matchesBefore counts the month's matches before a wall time, which may be the month's end.
func (m *month) matchesBefore(wall int64) int {
	remaining := int(wall - m.start)
	matches := 0
	matching := true

	for place, allowed := range m.digits {
		matches *= allowed.size()

		if matching {
			digit := remaining / digitSeconds[place]
			remaining %= digitSeconds[place]

			matches += allowed.below(digit).size()
			matching = allowed.has(digit)
		}
	}

	return matches
}

// match returns the wall time that has index matches before it in the month.
func (m *month) match(index int) int64 {
	wall := m.start

	for place := len(m.digits) - 1; place >= 0; place-- {
		allowed := m.digits[place]
		wall += int64(allowed.at(index%allowed.size()) * digitSeconds[place])
		index /= allowed.size()
	}

	return wall
}
