package schedule

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Kind says how a schedule's expression is read.
type Kind string

// The kinds of schedule.
const (
	Cron     Kind = "cron"
	Interval Kind = "interval"
	Once     Kind = "once"
	Sun      Kind = "sun"
	RRule    Kind = "rrule"
)

// Spec is a schedule as a job stores it.
type Spec struct {
	Kind Kind
	Expr string
	// Zone is an IANA name. Empty means UTC.
	Zone string
	// Position is where the sun rises and sets.
	Position Position
	// Anchor is when the schedule was created. If From is zero, that is an interval's occurrence 0, truncated to
	// whole seconds, and a recurrence rule starts at midnight of that day.
	Anchor time.Time
	// From and To are the validity window. Both ends are included, and a zero end is open.
	// From, when set, is also where an interval or a recurrence rule starts.
	From, To time.Time
	// StartZone, if set, is the zone in which a recurrence rule got its start. The rule starts at the same wall time in Zone.
	StartZone string
}

// Position is a place on the earth, in degrees north and east. The zero Position is no place.
type Position struct {
	Latitude, Longitude float64
	Known               bool
}

// Canonical drops whatever the spec's kind does not depend on, so that more of the specs that fire alike are equal. The
// anchor of a recurrence rule becomes the instant at which it starts.
func (s Spec) Canonical() Spec {
	if s.Kind != Sun {
		s.Position = Position{}
	}

	switch {
	case !s.From.IsZero() || s.Kind != Interval && s.Kind != RRule:
		s.Anchor = time.Time{}
	case s.Kind == RRule:
		if location, err := LoadZone(s.Zone); err == nil {
			if wall, err := s.startWall(); err == nil {
				s.Anchor, s.StartZone = utc(firstReaching(location, wall)), ""
			}
		}
	}

	return s
}

// Parse checks a spec and prepares it for queries. Its errors are of type *Error.
//
// A schedule that is over still parses, since a stored job must stay readable. Upcoming is what
// refuses it.
func Parse(spec Spec) (Schedule, error) {
	location, err := LoadZone(spec.Zone)
	if err != nil {
		return Schedule{}, &Error{fieldZone, err.Error()}
	}

	schedule := Schedule{}
	schedule.opens, schedule.closes = spec.window()

	switch expr := strings.TrimSpace(spec.Expr); spec.Kind {
	case Cron:
		schedule.rule, err = parseCron(expr, location)
	case Interval:
		schedule.rule, err = parseInterval(expr, spec.anchor())
	case Once:
		schedule.rule, err = parseOnce(expr, location)
	case Sun:
		schedule.rule, err = parseSun(expr, spec.Position, location)
		schedule.searched = true
	case RRule:
		startWall, zoneErr := spec.startWall()
		if zoneErr != nil {
			return Schedule{}, &Error{fieldZone, zoneErr.Error()}
		}

		// The window opens with the rule, or a move to the east could cost it its first occurrence.
		if spec.StartZone != "" {
			schedule.opens = firstReaching(location, startWall)
		}

		schedule.rule, err = parseRRule(expr, startWall, location)
		schedule.searched = true
	default:
		return Schedule{}, &Error{fieldKind, fmt.Sprintf("%q is not a kind of schedule; use cron, interval, once, sun or rrule", spec.Kind)}
	}

	if err != nil {
		return Schedule{}, &Error{fieldExpr, err.Error()}
	}

	if spec.Kind == Sun && !spec.Position.Known {
		return Schedule{}, &Error{fieldLocation, "a sun schedule needs a latitude and a longitude; give it a location, or give one to a job's device"}
	}

	if !spec.From.IsZero() && !spec.To.IsZero() && spec.To.Before(spec.From) {
		return Schedule{}, &Error{fieldTo, "the validity window ends before it starts"}
	}

	return schedule, nil
}

func (s Spec) anchor() time.Time {
	if s.From.IsZero() {
		return s.Anchor
	}

	return s.From
}

// startWall is the wall time at which a recurrence rule starts.
func (s Spec) startWall() (int64, error) {
	location, err := LoadZone(cmp.Or(s.StartZone, s.Zone))
	if err != nil {
		return 0, err
	}

	if s.From.IsZero() {
		return midnightOf(wallAt(location, s.Anchor.Unix())), nil
	}

	return wallAt(location, s.From.Unix()), nil
}

// window returns the first and the last second at which the schedule may fire.
func (s Spec) window() (opens, closes int64) {
	opens, closes = s.From.Unix(), lastSecond

	// An interval's window opens at its truncated anchor, or a stray fraction would delay the first
	// run by a whole period. So does a recurrence rule's.
	if s.From.Nanosecond() > 0 && s.Kind != Interval && s.Kind != RRule {
		opens++
	}

	if !s.To.IsZero() {
		closes = s.To.Unix()
	}

	return max(opens, firstSecond), min(closes, lastSecond)
}
