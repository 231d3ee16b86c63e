package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

var shorthands = map[string]string{
	"@YEARLY":   "0 0 1 1 *",
	"@ANNUALLY": "0 0 1 1 *",
	"@MONTHLY":  "0 0 1 * *",
	"@WEEKLY":   "0 0 * * 0",
	"@DAILY":    "0 0 * * *",
	"@MIDNIGHT": "0 0 * * *",
	"@HOURLY":   "0 * * * *",
}

func parseCron(expr string, location *time.Location) (rule, error) {
	expr, err := expandShorthand(strings.ToUpper(expr))
	if err != nil {
		return nil, err
	}

	texts, err := splitFields(expr)
	if err != nil {
		return nil, err
	}

	parsed, err := parsePattern(texts)
	if err != nil {
		return nil, err
	}

	return &cron{pattern: parsed, location: location, fixed: !startsWithStar(texts[minutePlace]) && !startsWithStar(texts[hourPlace])}, nil
}

func parsePattern(texts [len(fields)]string) (*pattern, error) {
	parsed := &pattern{}

	for place, text := range texts {
		for item := range strings.SplitSeq(text, ",") {
			if err := parsed.addItem(place, item); err != nil {
				return nil, fmt.Errorf("%s field %q: %w", fields[place].name, text, err)
			}
		}
	}

	parsed.days.both = startsWithStar(texts[datePlace]) || startsWithStar(texts[weekdayPlace])

	if !parsed.canMatch() {
		return nil, errors.New("the expression can never fire: none of its months has such a day")
	}

	return parsed, nil
}

// expandShorthand also recognises what other schedulers accept in place of fields, to say where
// that belongs here.
func expandShorthand(expr string) (string, error) {
	switch {
	case strings.HasPrefix(expr, "TZ="), strings.HasPrefix(expr, "CRON_TZ="):
		return "", errors.New("a TZ= prefix is not supported; put the zone in the timezone field")
	case !strings.HasPrefix(expr, "@"):
		return expr, nil
	case strings.HasPrefix(expr, "@EVERY"):
		return "", errors.New("@every is not supported; use an interval schedule such as 15m")
	case expr == "@REBOOT":
		return "", errors.New("@reboot names no time; use a once schedule, or trigger the job by hand")
	}

	expanded, found := shorthands[expr]
	if !found {
		return "", errors.New("unknown shorthand; use @yearly, @annually, @monthly, @weekly, @daily, @midnight or @hourly, on its own")
	}

	return expanded, nil
}

// splitFields returns six fields, with second 0 for an expression that has five.
func splitFields(expr string) (texts [len(fields)]string, err error) {
	switch given := strings.Fields(expr); len(given) {
	case len(texts):
		copy(texts[:], given)
	case len(texts) - 1:
		texts[secondPlace] = "0"
		copy(texts[minutePlace:], given)
	case len(texts) + 1:
		err = errors.New("expected 5 or 6 fields, found 7; there is no year field, so limit the years with the validity window")
	default:
		err = fmt.Errorf("expected 5 fields (minute, hour, day of month, month, day of week) or 6 with the second first, found %d", len(given))
	}

	return texts, err
}

func startsWithStar(text string) bool {
	return text[0] == '*' || text[0] == '?'
}

// addItem adds one item from the comma-separated list of the field at a place.
func (p *pattern) addItem(place int, item string) error {
	switch place {
	case secondPlace:
		return fields[place].addRange(&p.seconds, item)
	case minutePlace:
		return fields[place].addRange(&p.minutes, item)
	case hourPlace:
		return fields[place].addRange(&p.hours, item)
	case monthPlace:
		return fields[place].addRange(&p.months, item)
	case datePlace:
		return p.days.addDate(item)
	default:
		return p.days.addWeekday(item)
	}
}

func (r *dayRule) addDate(item string) error {
	field := &fields[datePlace]

	switch {
	case item == "L":
		r.beforeLast.add(0)
	case item == "LW":
		r.lastWorkday = true
	case strings.HasPrefix(item, "L-"):
		days, valid := numberIn(item[len("L-"):], 0, field.high-1)
		if !valid {
			return fmt.Errorf("expected a number of days from 0 to %d after L-", field.high-1)
		}

		r.beforeLast.add(days)
	case strings.HasSuffix(item, "W"):
		date, valid := numberIn(strings.TrimSuffix(item, "W"), field.low, field.high)
		if !valid {
			return errors.New("expected one day from 1 to 31 before W, as in 15W")
		}

		r.nearDates.add(date)
	default:
		return field.addRange(&r.dates, item)
	}

	return nil
}

func (r *dayRule) addWeekday(item string) error {
	field := &fields[weekdayPlace]

	if day, ordinal, found := strings.Cut(item, "#"); found {
		weekday, err := field.value(day)
		week, valid := numberIn(ordinal, 1, weeksPerMonth)

		if err != nil || !valid {
			return errors.New("expected one weekday before # and a number from 1 to 5 after it, as in MON#2")
		}

		r.weekdays[week-1].add(weekday % daysPerWeek)

		return nil
	}

	if day, found := strings.CutSuffix(item, "L"); found {
		weekday, err := field.value(day)
		if err != nil {
			return errors.New("expected one weekday before L, as in 5L or FRIL")
		}

		r.lastWeekdays.add(weekday % daysPerWeek)

		return nil
	}

	var weekdays set
	if err := field.addRange(&weekdays, item); err != nil {
		return err
	}

	for week := range r.weekdays {
		r.weekdays[week] |= weekdays
	}

	return nil
}
