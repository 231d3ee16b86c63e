package schedule

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// longestDuration is the most seconds that a time.Duration holds.
const longestDuration = math.MaxInt64 / int64(time.Second)

// Each completes a sentence that starts with the refused text.
var (
	errDurationSyntax   = errors.New("is not a duration; write it like 90s, 1h30m, 2d or PT15M, largest unit first")
	errDurationFraction = errors.New("has a fraction; use whole numbers of seconds or larger units, as in 1h30m")
	errDurationCalendar = errors.New("counts months or years, whose length varies; use days, or a cron schedule")
	errDurationOverflow = errors.New("is too long; the limit is about 292 years")
)

type unit struct {
	symbol  string
	seconds int64
}

// Each list is in the order in which its units must be written.
var (
	shortUnits   = []unit{{"d", secondsPerDay}, {"h", secondsPerHour}, {"m", secondsPerMinute}, {"s", 1}}
	isoDateUnits = []unit{{"W", daysPerWeek * secondsPerDay}, {"D", secondsPerDay}}
	isoTimeUnits = []unit{{"H", secondsPerHour}, {"M", secondsPerMinute}, {"S", 1}}
)

// ParseDuration reads a whole number of seconds written like 90s, 1h30m or 2d, or in ISO 8601 like
// PT15M, P1DT2H or P2W. A day is 24 hours. Zero is allowed, and needs no unit.
//
// Its errors name no field, since the text may come from a flag.
func ParseDuration(text string) (time.Duration, error) {
	seconds, err := durationSeconds(strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("%q %w", text, err)
	}

	if seconds > longestDuration {
		return 0, fmt.Errorf("%q %w", text, errDurationOverflow)
	}

	return time.Duration(seconds) * time.Second, nil
}

// ParseTimeout is ParseDuration for timeouts and delays, which may also have the fractions of Go's
// durations, as in 500ms or 1.5s.
func ParseTimeout(text string) (time.Duration, error) {
	if exact, err := time.ParseDuration(text); err == nil {
		return exact, nil
	}

	return ParseDuration(text)
}

func durationSeconds(text string) (int64, error) {
	switch {
	case text == "":
		return 0, errDurationSyntax
	case text == "0":
		return 0, nil
	case text[0] != 'P' && text[0] != 'p':
		return sumUnits(text, shortUnits)
	}

	date, clock, hasClock := strings.Cut(strings.ToUpper(text[1:]), "T")
	if clock == "" && (hasClock || date == "") {
		return 0, errDurationSyntax
	}

	dateSeconds, err := sumUnits(date, isoDateUnits)
	if err != nil {
		return 0, err
	}

	clockSeconds, err := sumUnits(clock, isoTimeUnits)

	return dateSeconds + clockSeconds, err
}

// sumUnits adds up a run of numbers, each followed by its unit. No term exceeds longestDuration and
// no unit comes twice, so the sum cannot overflow.
func sumUnits(text string, units []unit) (int64, error) {
	var total int64

	for text != "" {
		digits, rest := cutRun(text, true)
		symbol, rest := cutRun(rest, false)

		if digits == "" {
			return 0, errDurationSyntax
		}

		index := slices.IndexFunc(units, func(candidate unit) bool { return candidate.symbol == symbol })
		if index < 0 {
			return 0, whyNotAUnit(symbol, units)
		}

		amount, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || amount > longestDuration/units[index].seconds {
			return 0, errDurationOverflow
		}

		total += amount * units[index].seconds
		text, units = rest, units[index+1:]
	}

	return total, nil
}

// cutRun splits text after its leading digits, or after its leading non-digits.
func cutRun(text string, digits bool) (run, rest string) {
	end := 0
	for end < len(text) && ('0' <= text[end] && text[end] <= '9') == digits {
		end++
	}

	return text[:end], text[end:]
}

// whyNotAUnit explains a symbol that is not among the units that may still follow.
func whyNotAUnit(symbol string, remaining []unit) error {
	switch symbol {
	case ".", ",", "ms", "us", "µs", "ns":
		return errDurationFraction
	case "y", "Y", "mo", "month", "months", "year", "years":
		return errDurationCalendar
	case "M":
		// It means months only where days could still follow.
		if slices.ContainsFunc(remaining, func(candidate unit) bool { return candidate.seconds == secondsPerDay }) {
			return errDurationCalendar
		}
	}

	return errDurationSyntax
}
