package notificationcmd

import (
	"fmt"
	"strings"
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
)

// maxRange, in days, catches a mistyped year.
const maxRange = 100

// weekdays gathers days and ranges of days, as in mon-thu,sat.
type weekdays []notificationv1.Weekday

// UnmarshalText adds to the days of earlier flags. A range may cross the weekend, as sun-thu does.
func (w *weekdays) UnmarshalText(text []byte) error {
	for item := range strings.SplitSeq(string(text), ",") {
		day, last, err := parseRange(item, "-", parseWeekday)
		if err != nil {
			return err
		}

		for ; day != last; day = day%7 + 1 {
			*w = append(*w, day)
		}

		*w = append(*w, last)
	}

	return nil
}

func parseWeekday(text string) (notificationv1.Weekday, error) {
	for day := notificationv1.Weekday_WEEKDAY_MONDAY; day <= notificationv1.Weekday_WEEKDAY_SUNDAY; day++ {
		if strings.EqualFold(text, shortName(day)) || strings.EqualFold(text, format.Enum(day)) {
			return day, nil
		}
	}

	return 0, fmt.Errorf("%q is not a day of the week; write mon-fri, or mon,tue,thu", text)
}

func shortName(day notificationv1.Weekday) string {
	return fmt.Sprintf("%.3s", format.Enum(day))
}

// String is what the flag reads back.
func (w weekdays) String() string {
	return joinRanges(w, "-", shortName, func(a, b notificationv1.Weekday) bool { return b == a+1 })
}

// holidays gathers dates and ranges of dates, as in 2027-03-09..2027-03-11,2027-04-23.
type holidays []string

// UnmarshalText adds to the dates of earlier flags.
func (h *holidays) UnmarshalText(text []byte) error {
	for item := range strings.SplitSeq(string(text), ",") {
		date, last, err := parseRange(item, "..", parseHoliday)

		switch {
		case err != nil:
			return err
		case last.Before(date):
			return fmt.Errorf("%q ends before it begins", item)
		case !last.Before(date.AddDate(0, 0, maxRange)):
			return fmt.Errorf("%q is longer than %d days; check its years", item, maxRange)
		}

		for ; !date.After(last); date = date.AddDate(0, 0, 1) {
			*h = append(*h, date.Format(time.DateOnly))
		}
	}

	return nil
}

func parseHoliday(text string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, fmt.Errorf("%q is not a date; write 2027-04-23, or 2027-03-09..2027-03-11 for a range", text)
	}

	return date, nil
}

// String is what the flag reads back.
func (h holidays) String() string {
	return joinRanges(h, "..", func(date string) string { return date }, func(a, b string) bool {
		date, err := parseHoliday(a)

		return err == nil && date.AddDate(0, 0, 1).Format(time.DateOnly) == b
	})
}

// parseRange reads a single value as a range of one.
func parseRange[Value any](text, separator string, parse func(string) (Value, error)) (first, last Value, err error) {
	from, to, isRange := strings.Cut(text, separator)
	if first, err = parse(strings.TrimSpace(from)); err != nil || !isRange {
		return first, first, err
	}

	last, err = parse(strings.TrimSpace(to))

	return first, last, err
}

// joinRanges writes each stretch of values that follow one another as a range.
func joinRanges[Value any](values []Value, separator string, text func(Value) string, follows func(a, b Value) bool) string {
	var ranges []string

	for first, last := 0, 0; last < len(values); last++ {
		if last+1 == len(values) || last+1-first == maxRange || !follows(values[last], values[last+1]) {
			ranges = append(ranges, text(values[first])+format.If(last > first, separator+text(values[last])))
			first = last + 1
		}
	}

	return strings.Join(ranges, ",")
}
