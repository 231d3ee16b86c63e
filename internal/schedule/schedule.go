package schedule

import (
	"fmt"
	"time"
)

// Instants are Unix seconds throughout, because a time.Duration overflows at 292 years.
const (
	secondsPerMinute = 60
	secondsPerHour   = 60 * secondsPerMinute
	secondsPerDay    = 24 * secondsPerHour

	firstSecond int64 = -62135596800 // 0001-01-01T00:00:00Z
	lastSecond  int64 = 253402300799 // 9999-12-31T23:59:59Z
)

// searchYears is how far ahead the next occurrence of a sun schedule or a recurrence rule is looked for, since one that
// never comes cannot be told from its text. The rarest date, 29 February on a given weekday, comes within 40 years.
const (
	searchYears   = 50
	searchSeconds = searchYears * 366 * secondsPerDay
)

// A rule is the set of instants that one expression names. Its methods take a range that includes
// both ends, and is empty if through is before from.
type rule interface {
	first(from, through int64) (instant int64, found bool)
	count(from, through int64) int64
}

// Schedule is a parsed Spec. It is safe for concurrent use. The zero Schedule never fires.
type Schedule struct {
	rule          rule
	opens, closes int64
	// searched says that searchYears applies.
	searched bool
}

// Next returns the first occurrence strictly after the given time, or false if there is none.
func (s Schedule) Next(after time.Time) (time.Time, bool) {
	if s.rule == nil {
		return time.Time{}, false
	}

	instant, found := s.first(max(secondAfter(after), s.opens), s.closes)
	if !found {
		return time.Time{}, false
	}

	return utc(instant), true
}

func (s Schedule) first(from, through int64) (int64, bool) {
	if s.searched {
		through = min(through, from+searchSeconds)
	}

	return s.rule.first(from, through)
}

// Upcoming returns up to count occurrences strictly after the given time. If the schedule has none
// left, whatever the count, the error is an *Error that says why.
func (s Schedule) Upcoming(after time.Time, count int) ([]time.Time, error) {
	next, found := s.Next(after)
	if !found {
		return nil, s.whyExhausted(after)
	}

	var times []time.Time
	for found && len(times) < count {
		times = append(times, next)
		next, found = s.Next(next)
	}

	return times, nil
}

// Between returns how many occurrences lie in (after, through], and the newest keep of them, oldest
// first. It does not visit the others, so a long range is cheap.
func (s Schedule) Between(after, through time.Time, keep int) (count int64, newest []time.Time) {
	if s.rule == nil {
		return 0, nil
	}

	from, last := max(secondAfter(after), s.opens), min(through.Unix(), s.closes)

	count = s.rule.count(from, last)
	if count == 0 || keep <= 0 {
		return count, nil
	}

	newest = make([]time.Time, min(count, int64(keep)))
	from = s.skip(from, last, count-int64(len(newest)))

	for index := range newest {
		instant, _ := s.rule.first(from, last)
		newest[index] = utc(instant)
		from = instant + 1
	}

	return count, newest
}

// skip returns where the range starts once it has lost its first unwanted occurrences; it must hold
// more than that many. Each round counts half of what is left, so all of them together cost about
// as much as one count of the whole.
func (s Schedule) skip(from, through, unwanted int64) int64 {
	for unwanted > 0 && from < through {
		middle := from + (through-from)/2

		if early := s.rule.count(from, middle); early <= unwanted {
			from, unwanted = middle+1, unwanted-early
		} else {
			through = middle
		}
	}

	return from
}

// whyExhausted blames the window only if the schedule would fire without it.
func (s Schedule) whyExhausted(after time.Time) *Error {
	if s.rule == nil {
		return &Error{fieldExpr, "the schedule is empty"}
	}

	from := secondAfter(after)

	if s.searched {
		from = max(from, s.opens)
	}

	if _, found := s.first(from, lastSecond); found {
		if s.closes < from {
			return &Error{fieldTo, fmt.Sprintf("the validity window ended at %s; extend it or leave it open", format(s.closes))}
		}

		return &Error{fieldTo, "the validity window holds no upcoming occurrence; widen it or change the schedule"}
	}

	switch rule := s.rule.(type) {
	case once:
		return &Error{fieldExpr, fmt.Sprintf("%s has already passed; choose a later time", format(int64(rule)))}
	case *sun:
		return &Error{fieldExpr, "the schedule never fires: at that location, the sun stays up or stays down on all of those days"}
	case *rrule:
		return &Error{fieldExpr, rule.whyExhausted(from)}
	}

	return &Error{fieldExpr, "the schedule never fires again: its times are skipped by daylight saving or lie past the year 9999"}
}

// secondAfter returns the first whole second strictly after a time, clamped so that no arithmetic
// on it can overflow.
func secondAfter(after time.Time) int64 {
	return max(min(after.Unix(), lastSecond)+1, firstSecond)
}

func utc(instant int64) time.Time {
	return time.Unix(instant, 0).UTC()
}

func format(instant int64) string {
	return utc(instant).Format(time.RFC3339)
}
