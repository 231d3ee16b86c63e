package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The places of the fields in an expression that has all six.
const (
	secondPlace = iota
	minutePlace
	hourPlace
	datePlace
	monthPlace
	weekdayPlace
)

// A field says what one place in a cron expression may hold.
type field struct {
	name      string
	low, high int
	size      int      // how many different values there are, which is also the largest step
	names     []string // for the values from low upwards
	isDay     bool
}

var fields = [...]field{
	secondPlace: {name: "second", high: 59, size: 60},
	minutePlace: {name: "minute", high: 59, size: 60},
	hourPlace:   {name: "hour", high: 23, size: 24},
	datePlace:   {name: "day-of-month", low: 1, high: 31, size: 31, isDay: true},
	monthPlace: {
		name: "month", low: 1, high: 12, size: 12,
		names: strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
	},
	weekdayPlace: {
		name: "day-of-week", high: 7, size: 7, isDay: true,
		names: strings.Fields("SUN MON TUE WED THU FRI SAT"),
	},
}

// addRange adds the values of *, N or N-M, each with an optional /step.
func (f *field) addRange(values *set, item string) error {
	bounds, stepText, stepped := strings.Cut(item, "/")

	low, high, err := f.bounds(bounds, stepped)
	if err != nil {
		return err
	}

	step := 1

	if stepped {
		var valid bool
		if step, valid = numberIn(stepText, 1, f.size); !valid {
			return fmt.Errorf("the step must be a number from 1 to %d; for a longer period use an interval schedule", f.size)
		}
	}

	// This brings round a range that wraps, and moves Sunday as 7 down to 0.
	for value := low; value <= high; value += step {
		values.add(f.low + (value-f.low)%f.size)
	}

	return nil
}

func (f *field) bounds(text string, stepped bool) (low, high int, err error) {
	if text == "?" && !f.isDay {
		return 0, 0, errors.New("? belongs only in the two day fields; use *")
	}

	if text == "*" || text == "?" {
		return f.low, f.high, nil
	}

	lowText, highText, isRange := strings.Cut(text, "-")

	if low, err = f.value(lowText); err != nil {
		return 0, 0, err
	}

	switch {
	case !isRange && stepped:
		return low, f.high, nil
	case !isRange:
		return low, low, nil
	}

	if high, err = f.value(highText); err != nil {
		return 0, 0, err
	}

	// FRI-MON ends on the Monday after the Friday.
	if high < low {
		high += f.size
	}

	return low, high, nil
}

func (f *field) value(text string) (int, error) {
	if index := slices.Index(f.names, text); index >= 0 {
		return f.low + index, nil
	}

	if number, valid := numberIn(text, f.low, f.high); valid {
		return number, nil
	}

	switch {
	case text == "":
		return 0, errors.New("a value is missing")
	case f.names == nil:
		return 0, fmt.Errorf("%q is not a number from %d to %d", text, f.low, f.high)
	default:
		return 0, fmt.Errorf("%q is neither a number from %d to %d nor a name from %s to %s",
			text, f.low, f.high, f.names[0], f.names[len(f.names)-1])
	}
}

// numberIn reads plain digits, with no sign, and reports whether they lie in [low, high].
func numberIn(text string, low, high int) (int, bool) {
	number, err := strconv.ParseUint(text, 10, 8)

	return int(number), err == nil && low <= int(number) && int(number) <= high
}
