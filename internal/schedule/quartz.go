package schedule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// quartzWeekday is the day-of-week field as Quartz numbers it, from Sunday as 1.
var quartzWeekday = field{low: 1, high: 7, size: 7, isDay: true, names: fields[weekdayPlace].names}

// numberedWeekday finds a number that stands for a weekday, unlike those in MON#2 and */2.
var numberedWeekday = regexp.MustCompile(`(^|[,-])\d`)

// CheckNew refuses an expression that Parse reads, but that may well mean something else to its writer, unless one of
// the stored schedules has it already. A ? suggests Quartz, whose weekdays are numbered one higher. Its error is an *Error.
func CheckNew(spec Spec, stored ...Spec) error {
	texts := strings.Fields(strings.ToUpper(spec.Expr))

	isStored := slices.ContainsFunc(stored, func(old Spec) bool {
		return old.Kind == spec.Kind && slices.Equal(strings.Fields(strings.ToUpper(old.Expr)), texts)
	})
	if isStored || spec.Kind != Cron && spec.Kind != Sun || !strings.Contains(spec.Expr, "?") {
		return nil
	}

	weekdays := texts[len(texts)-1]

	// What cannot be read at all is for Parse to explain.
	if _, err := Parse(Spec{Kind: spec.Kind, Expr: spec.Expr, Position: Position{Known: true}}); err != nil || !numberedWeekday.MatchString(weekdays) {
		return nil //nolint:nilerr // As above.
	}

	rest := strings.Join(strings.Fields(spec.Expr)[:len(texts)-1], " ")
	here, _ := fields[weekdayPlace].inNames(weekdays)

	quartz, isQuartz := quartzWeekday.inNames(weekdays)
	if !isQuartz {
		return &Error{fieldExpr, fmt.Sprintf("with ?, write the weekdays as names, since Quartz numbers them differently: %q", rest+" "+here)}
	}

	return &Error{fieldExpr, fmt.Sprintf("with ?, the weekdays %s could mean %s, as in Quartz, or %s, as in cron; write %q or %q",
		weekdays, quartz, here, rest+" "+quartz, rest+" "+here)}
}

// inNames rewrites a valid day-of-week field with names for its numbers. It returns false for a number that f lacks.
func (f *field) inNames(text string) (string, bool) {
	items, err := parseItems(text, f.itemInNames)

	return strings.Join(items, ","), err == nil
}

func (f *field) itemInNames(item string) (string, error) {
	name := func(value int) string { return f.names[(value-f.low)%f.size] }

	if end := strings.IndexAny(item, "#L"); end >= 0 {
		value, err := f.value(item[:end])
		if err != nil {
			return "", err
		}

		return name(value) + item[end:], nil
	}

	var values set
	if err := f.addRange(&values, item); err != nil {
		return "", err
	}

	// A step is spelled out, since it may reach Sunday as 7 here and not in Quartz.
	if low, high, err := f.bounds(item, false); err == nil && values.size() > 1 {
		return name(low) + "-" + name(min(high, low+f.size-1)), nil
	}

	names := make([]string, values.size())
	for index := range names {
		names[index] = name(values.at(index))
	}

	return strings.Join(names, ","), nil
}
