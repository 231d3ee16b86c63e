package holdfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"
)

// These bound the work of a file. The library cannot be stopped while it looks for a rule's next occurrence.
const (
	maxRuleBytes = 200
	maxInterval  = 1000
	// Work is counted in the days that a rule passes over, and an occurrence costs as much as some of those.
	maxWork        = 50_000_000
	occurrenceWork = 100
)

// repeat returns a component's start, its RDATEs, and the occurrences of its RRULE up to a wall time. Beyond is the
// first after that, if there is one. Passed says whether an occurrence is after the rule's UNTIL.
func (r *reader) repeat(
	component *ics.ComponentBase, start moment, horizon time.Time, passed func(occurrence, until moment) (bool, error),
) (all []moment, beyond *moment, err error) {
	extra, err := momentsOf(component, "RDATE")
	all = append([]moment{start}, extra...)

	switch rules := component.GetProperties("RRULE"); {
	case err != nil:
		return nil, nil, err
	case len(rules) > 1 || component.HasProperty("EXRULE"):
		return nil, nil, errors.New("an EXRULE or a second RRULE is not supported; make an event for each rule")
	case len(rules) == 0 || rules[0].Value == "":
		return all, nil, nil
	}

	text := valueOf(component, "RRULE")

	rule, err := parseRule(text, start.wall)
	if err != nil {
		return nil, nil, fmt.Errorf("RRULE %.80q: %w", text, err)
	}

	wall, found := rule.next()
	if !found {
		return nil, nil, fmt.Errorf("RRULE %.80q: no day fits it", text)
	}

	// The start counts as the first, whether or not it fits the rule.
	for count, previous := 1, start.wall; found; wall, found = rule.next() {
		if r.work += occurrenceWork + (wall.Unix()-previous.Unix())/int64(day.Seconds()); r.work > maxWork {
			return nil, nil, errors.New("the file's repeating events reach too far into the past to work out; export fewer of them")
		}

		if previous = wall; count == rule.count {
			break
		}

		occurrence := moment{wall: wall, isDate: start.isDate, tzid: start.tzid}

		// No zone is two days away from another.
		if rule.until != nil && wall.After(rule.until.wall.Add(-2*day)) {
			if over, err := passed(occurrence, *rule.until); err != nil || over {
				return all, nil, err
			}
		}

		switch {
		case !wall.After(start.wall):
		case !wall.Before(horizon):
			return all, &occurrence, r.ctx.Err()
		default:
			all, count = append(all, occurrence), count+1
		}
	}

	if !found {
		r.work += (lastInstant.Unix() - start.wall.Unix()) / int64(day.Seconds())
	}

	return all, nil, r.ctx.Err()
}

// rule is an RRULE whose end is left to the caller, since UNTIL may be in another zone than the start.
type rule struct {
	next  rrule.Next
	count int
	until *moment
}

func parseRule(text string, start time.Time) (parsed rule, err error) {
	if len(text) > maxRuleBytes {
		return parsed, fmt.Errorf("it is longer than %d characters", maxRuleBytes)
	}

	var parts []string

	for part := range strings.FieldsFuncSeq(strings.ToUpper(strings.ReplaceAll(text, " ", "")), func(r rune) bool { return r == ';' }) {
		value, isUntil := strings.CutPrefix(part, "UNTIL=")
		if !isUntil {
			parts = append(parts, part)

			continue
		}

		until, err := parseMoment(value, "")
		if err != nil {
			return parsed, err
		}

		parsed.until = &until
	}

	options, err := rrule.StrToROption(strings.Join(parts, ";"))

	switch {
	case err != nil:
		return parsed, err
	case options.Freq > rrule.DAILY || len(options.Byhour) > 1 || len(options.Byminute) > 1 || len(options.Bysecond) > 1:
		return parsed, errors.New("a hold can repeat at most once a day")
	case (options.Freq == rrule.MONTHLY || len(options.Bymonth) > 0) && slices.ContainsFunc(options.Byweekday, beyondMonth):
		return parsed, errors.New("BYDAY counts past the fifth week of a month")
	case options.Interval > maxInterval || len(options.Byeaster) > 0 || len(options.Bysetpos) > 0 && options.Freq > rrule.MONTHLY:
		return parsed, fmt.Errorf("an INTERVAL over %d, BYEASTER, and BYSETPOS in a daily or weekly rule are not supported", maxInterval)
	}

	parsed.count = options.Count
	options.Dtstart, options.Count, options.Until = start, 0, lastInstant

	built, err := rrule.NewRRule(*options)
	if err == nil {
		parsed.next = built.Iterator()
	}

	return parsed, err
}

// beyondMonth finds what would make the library panic.
func beyondMonth(weekday rrule.Weekday) bool {
	return max(weekday.N(), -weekday.N()) > 5
}
