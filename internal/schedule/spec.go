package schedule

import (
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
)

// Spec is a schedule as a job stores it.
type Spec struct {
	Kind Kind
	Expr string
	// Zone is an IANA name. Empty means UTC.
	Zone string
	// Anchor is an interval's occurrence 0 when From is zero. It is truncated to whole seconds.
	Anchor time.Time
	// From and To are the validity window. Both ends are included, and a zero end is open.
	// From, when set, is also an interval's anchor.
	From, To time.Time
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
	default:
		return Schedule{}, &Error{fieldKind, fmt.Sprintf("%q is not a kind of schedule; use cron, interval or once", spec.Kind)}
	}

	if err != nil {
		return Schedule{}, &Error{fieldExpr, err.Error()}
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

// window returns the first and the last second at which the schedule may fire.
func (s Spec) window() (opens, closes int64) {
	opens, closes = s.From.Unix(), lastSecond

	// An interval's window opens at its truncated anchor, or a stray fraction would delay the first
	// run by a whole period.
	if s.From.Nanosecond() > 0 && s.Kind != Interval {
		opens++
	}

	if !s.To.IsZero() {
		closes = s.To.Unix()
	}

	return max(opens, firstSecond), min(closes, lastSecond)
}
