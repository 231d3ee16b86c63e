package schedule

import (
	"errors"
	"fmt"
	"time"
)

// rrule is an RFC 5545 recurrence rule. Whether a day is one of its days follows from the date alone, so a search
// begins where it is asked to, and costs the same however old the rule is.
type rrule struct {
	placed cron
	// start and end are the first and the last instant at which it may fire.
	start, end int64
}

func parseRRule(expr string, startWall int64, location *time.Location) (rule, error) {
	parts, err := parseRuleParts(expr, location)
	if err != nil {
		return nil, err
	}

	parsed := &rrule{
		placed: cron{pattern: parts.wallTimes(startWall), location: location, fixed: parts.namesFixedTimes()},
		start:  firstReaching(location, startWall),
		end:    parts.until,
	}

	if parts.count > 0 {
		err = parsed.endAfter(parts.count)
	}

	return parsed, err
}

func (r *rrule) first(from, through int64) (int64, bool) {
	return r.placed.first(max(from, r.start), min(through, r.end))
}

func (r *rrule) count(from, through int64) int64 {
	return r.placed.count(max(from, r.start), min(through, r.end))
}

// endAfter ends the rule with its nth occurrence. It looks at ever longer stretches, so a short rule costs little.
func (r *rrule) endAfter(wanted int64) error {
	left, limit := wanted, min(r.start+searchSeconds, lastSecond)

	for from, length := r.start, int64(secondsPerHour); from <= limit; from, length = from+length, 2*length {
		through := min(from+length-1, limit)

		found := r.count(from, through)
		if found >= left {
			r.end, _ = r.first(Schedule{rule: r}.skip(from, through, left-1), through)

			return nil
		}

		left -= found
	}

	if left == wanted {
		return errors.New(r.neverFires())
	}

	return fmt.Errorf("COUNT=%d takes over %d years, which is too costly to search; lower it, or leave it out", wanted, searchYears)
}

func (r *rrule) whyExhausted(from int64) string {
	if _, found := r.placed.first(max(from, r.start), min(max(from, r.start)+searchSeconds, lastSecond)); !found {
		return r.neverFires()
	}

	return fmt.Sprintf("the rule has no occurrence left: it starts at %s, and its COUNT or UNTIL ends it at %s; change that, or the start of the validity window",
		r.local(r.start), r.local(r.end))
}

func (r *rrule) neverFires() string {
	return fmt.Sprintf("the rule never fires: starting at %s, it has no occurrence in %d years", r.local(r.start), searchYears)
}

func (r *rrule) local(instant int64) string {
	return utc(instant).In(r.placed.location).Format(time.RFC3339)
}

// EveryDaysAt writes the rule that fires once in a period of whole days, at a local time such as 05:00. from is the start
// of the validity window, or zero.
func EveryDaysAt(period time.Duration, timeOfDay string, from time.Time) (string, error) {
	const day = secondsPerDay * time.Second

	if period < day || period%day != 0 {
		return "", errors.New("a time of day needs a period of whole days, such as 3d")
	}

	seconds, err := parseTimeOfDay(timeOfDay)
	if err != nil {
		return "", err
	}

	hour, minute, second := utc(seconds).Clock()
	expr := fmt.Sprintf("FREQ=DAILY;INTERVAL=%d;BYHOUR=%d;BYMINUTE=%d", period/day, hour, minute)

	// A rule that names no second takes that of its start.
	if second != 0 || from.Second() != 0 {
		expr += fmt.Sprintf(";BYSECOND=%d", second)
	}

	return expr, nil
}
