package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A frequency is the length of a rule's periods.
type frequency int

const (
	secondly frequency = iota
	minutely
	hourly
	daily
	weekly
	monthly
	yearly
)

const (
	maxDaysPerMonth = 31
	maxDaysPerYear  = 366
	maxWeeksPerYear = 53
)

var (
	frequencyNames = strings.Fields("SECONDLY MINUTELY HOURLY DAILY WEEKLY MONTHLY YEARLY")
	// periodSeconds is the most that a period of each frequency lasts.
	periodSeconds = [...]int64{
		1, secondsPerMinute, secondsPerHour, secondsPerDay,
		daysPerWeek * secondsPerDay, maxDaysPerMonth * secondsPerDay, maxDaysPerYear * secondsPerDay,
	}
	ruleWeekdays = strings.Fields("SU MO TU WE TH FR SA")
)

// ruleParts are a recurrence rule as it is written. A BY part that was not given is empty.
type ruleParts struct {
	frequency       frequency
	interval, count int64
	until           int64
	weekStart       time.Weekday

	seconds, minutes, hours, months set
	weekdays                        []ruleWeekday
	// These count from 1, or back from -1.
	monthDays, yearDays, weeks, positions []int
}

// A ruleWeekday is an item of BYDAY: every Friday, or with an ordinal, such as -1, one Friday of the month or the year.
type ruleWeekday struct {
	weekday time.Weekday
	ordinal int
}

func parseRuleParts(expr string, location *time.Location) (*ruleParts, error) {
	parts, given := &ruleParts{interval: 1, until: lastSecond, weekStart: time.Monday}, map[string]bool{}

	for part := range strings.SplitSeq(strings.TrimPrefix(strings.ToUpper(expr), "RRULE:"), ";") {
		name, value, isPair := strings.Cut(part, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)

		switch {
		case strings.HasPrefix(name, "DTSTART"):
			return nil, errors.New("DTSTART is not supported; give the rule alone, and its start as the start of the validity window")
		case name == "" && !isPair:
			continue
		case !isPair:
			return nil, fmt.Errorf("%q is not part of a rule; write it like FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0", name)
		case given[name]:
			return nil, fmt.Errorf("%s is given twice; list its values once, with commas", name)
		}

		if err := parts.add(name, value, location); err != nil {
			return nil, fmt.Errorf("%q: %w", name+"="+value, err)
		}

		given[name] = true
	}

	return parts, parts.check(given)
}

func (p *ruleParts) add(name, value string, location *time.Location) (err error) {
	switch name {
	case "FREQ":
		p.frequency, err = oneOf[frequency](value, frequencyNames)
	case "INTERVAL":
		p.interval, err = positive(value)
	case "COUNT":
		p.count, err = positive(value)
	case "UNTIL":
		p.until, err = parseUntil(value, location)
	case "WKST":
		p.weekStart, err = oneOf[time.Weekday](value, ruleWeekdays)
	case "BYSECOND":
		p.seconds, err = fields[secondPlace].numbers(value)
	case "BYMINUTE":
		p.minutes, err = fields[minutePlace].numbers(value)
	case "BYHOUR":
		p.hours, err = fields[hourPlace].numbers(value)
	case "BYMONTH":
		p.months, err = fields[monthPlace].numbers(value)
	case "BYDAY":
		p.weekdays, err = parseItems(value, parseRuleWeekday)
	case "BYMONTHDAY":
		p.monthDays, err = parseItems(value, ordinalUpTo(maxDaysPerMonth))
	case "BYYEARDAY":
		p.yearDays, err = parseItems(value, ordinalUpTo(maxDaysPerYear))
	case "BYWEEKNO":
		p.weeks, err = parseItems(value, ordinalUpTo(maxWeeksPerYear))
	case "BYSETPOS":
		p.positions, err = parseItems(value, ordinalUpTo(maxDaysPerYear))
	default:
		err = errors.New("a rule has no such part; there are FREQ, INTERVAL, COUNT, UNTIL, WKST, BYSECOND, BYMINUTE, BYHOUR, " +
			"BYDAY, BYMONTHDAY, BYYEARDAY, BYWEEKNO, BYMONTH and BYSETPOS")
	}

	return err
}

// check refuses the pairs of parts that RFC 5545 forbids, since programs disagree on what they mean.
func (p *ruleParts) check(given map[string]bool) error {
	numbered := slices.ContainsFunc(p.weekdays, func(day ruleWeekday) bool { return day.ordinal != 0 })

	switch {
	case !given["FREQ"]:
		return errors.New("the rule has no FREQ; write it like FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0")
	case given["COUNT"] && given["UNTIL"]:
		return errors.New("a rule cannot have both COUNT and UNTIL")
	case p.interval > searchSeconds/periodSeconds[p.frequency]:
		return fmt.Errorf("INTERVAL=%d is over %d years, which is too costly to search", p.interval, searchYears)
	case given["BYWEEKNO"] && p.frequency != yearly:
		return errors.New("BYWEEKNO needs FREQ=YEARLY")
	case given["BYYEARDAY"] && daily <= p.frequency && p.frequency <= monthly:
		return fmt.Errorf("BYYEARDAY cannot go with FREQ=%s; use FREQ=YEARLY", frequencyNames[p.frequency])
	case given["BYMONTHDAY"] && p.frequency == weekly:
		return errors.New("BYMONTHDAY cannot go with FREQ=WEEKLY; use FREQ=MONTHLY")
	case numbered && (p.frequency < monthly || given["BYWEEKNO"]):
		return errors.New("a number in BYDAY, as in 2MO, needs FREQ=MONTHLY, or FREQ=YEARLY without BYWEEKNO")
	}

	return nil
}

func parseItems[Item any](list string, parse func(string) (Item, error)) (items []Item, err error) {
	for text := range strings.SplitSeq(list, ",") {
		item, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}

		items = append(items, item)
	}

	return items, nil
}

// numbers reads a list of single values.
func (f *field) numbers(list string) (numbers set, err error) {
	values, err := parseItems(list, f.value)
	for _, value := range values {
		numbers.add(value)
	}

	return numbers, err
}

func oneOf[Index ~int](text string, names []string) (Index, error) {
	index := slices.Index(names, text)
	if index < 0 {
		return 0, fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}

	return Index(index), nil
}

func positive(text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < 1 {
		return 0, errors.New("expected a whole number from 1 to 2147483647")
	}

	return number, nil
}

func ordinalUpTo(limit int) func(string) (int, error) {
	return func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number == 0 || number < -limit || number > limit {
			return 0, fmt.Errorf("%q is not a number from 1 to %d, or from -1 to -%[2]d to count from the end", text, limit)
		}

		return number, nil
	}
}

func parseRuleWeekday(text string) (day ruleWeekday, err error) {
	name := strings.TrimLeft(text, "+-0123456789")

	if day.weekday, err = oneOf[time.Weekday](name, ruleWeekdays); err == nil && name != text {
		day.ordinal, err = ordinalUpTo(maxWeeksPerYear)(strings.TrimSuffix(text, name))
	}

	return day, err
}

// parseUntil takes an instant in UTC, a local time, or a local date, all of which is included.
func parseUntil(text string, location *time.Location) (int64, error) {
	if instant, err := time.Parse("20060102T150405Z", text); err == nil {
		return instant.Unix(), nil
	}

	if wall, err := time.Parse("20060102T150405", text); err == nil {
		return firstReaching(location, wall.Unix()), nil
	}

	if date, err := time.Parse("20060102", text); err == nil {
		return firstReaching(location, date.Unix()+secondsPerDay) - 1, nil
	}

	return 0, errors.New("expected a date such as 20271031, a local time such as 20271031T060000, or that with Z for UTC")
}
