package schedule

import (
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"
)

const maxSunOffset = 24 * time.Hour

// sunSyntax captures the event, the offset's sign and length, and the day fields.
var sunSyntax = regexp.MustCompile(`^(sunrise|sunset)(?:\s*([+-])\s*(\S+))?(\s.*)?$`)

// sun fires at an offset from each sunrise, or each sunset, whose local date is one of its days.
type sun struct {
	rising   bool
	offset   int64
	days     *pattern
	position Position
	location *time.Location
}

func parseSun(expr string, position Position, location *time.Location) (rule, error) {
	parts := sunSyntax.FindStringSubmatch(strings.ToLower(expr))
	if parts == nil {
		return nil, fmt.Errorf("%q is not a sun schedule; write it like sunrise, sunset+1h or sunrise-30m * * MON,THU", expr)
	}

	event, sign, length, days := parts[1], parts[2], parts[3], strings.Fields(strings.ToUpper(parts[4]))
	parsed := &sun{rising: event == "sunrise", position: position, location: location}

	if sign != "" {
		offset, err := ParseDuration(length)
		if err != nil {
			return nil, fmt.Errorf("the offset %w", err)
		}

		if offset > maxSunOffset {
			return nil, fmt.Errorf("the offset %q is over 24 hours; choose other days instead", length)
		}

		if parsed.offset = int64(offset / time.Second); sign == "-" {
			parsed.offset = -parsed.offset
		}
	}

	texts := [...]string{"0", "0", "0", "*", "*", "*"}
	if len(days) > 0 && len(days) != len(texts[datePlace:]) {
		return nil, fmt.Errorf("expected an offset such as -30m after %s, and then nothing or 3 fields (day of month, month, day of week), "+
			"as in %[1]s-30m * * MON,THU; found %q", event, strings.TrimSpace(parts[4]))
	}

	copy(texts[datePlace:], days)

	var err error

	parsed.days, err = parsePattern(texts)

	return parsed, err
}

func (s *sun) first(from, through int64) (int64, bool) {
	for before, by := range s.events(from-s.offset, through-s.offset) {
		return s.narrow(before, by) + s.offset, true
	}

	return 0, false
}

func (s *sun) count(from, through int64) (total int64) {
	for range s.events(from-s.offset, through-s.offset) {
		total++
	}

	return total
}

// events gives the transits on either side of each event that is in [from, through] and on one of the days. Finding the
// very second is most of the work, so that is done only if the answer depends on it.
func (s *sun) events(from, through int64) iter.Seq2[int64, int64] {
	wanted := func(instant int64) bool {
		return from <= instant && instant <= through && s.onDay(instant)
	}

	return func(yield func(before, by int64) bool) {
		number := s.position.transitBefore(from)

		for before := s.position.transit(number); before < through; {
			number++

			by := s.position.transit(number)
			crosses := (s.onDay(before) || s.onDay(by)) && !s.happened(before) && s.happened(by)

			if crosses && (wanted(before) && wanted(by) || wanted(s.narrow(before, by))) && !yield(before, by) {
				return
			}

			before = by
		}
	}
}

func (s *sun) onDay(instant int64) bool {
	return s.days.hasDate(wallAt(s.location, instant))
}

// happened reports whether the sun is on the side of the horizon to which the event takes it.
func (s *sun) happened(instant int64) bool {
	return s.position.sunIsUp(instant) == s.rising
}

// narrow returns the first second in (before, by] at which the event has happened.
func (s *sun) narrow(before, by int64) int64 {
	for by-before > 1 {
		if middle := before + (by-before)/2; s.happened(middle) {
			by = middle
		} else {
			before = middle
		}
	}

	return by
}
