package schedule

import "time"

const (
	// widestMove is the most that the clocks of two zones differ.
	widestMove = 26 * time.Hour
	// smallMove is how far a correction of a location may shift an occurrence.
	smallMove = time.Hour
)

// SameButForSite reports whether two specs differ at most in their zone and position.
func (s Spec) SameButForSite(other Spec) bool {
	s.Zone, s.StartZone, s.Position = other.Zone, other.StartZone, other.Position

	return s == other
}

// Resume returns the next occurrence, or nil, of a schedule that has been moved from old's zone or position. nextAt and
// lastAt, which may be nil, are how far old had got. Whatever was due by now counts as having fired.
//
// A move shifts each occurrence, and may take one across now. So one that has fired is not repeated at its new time, and
// one that would be jumped over keeps its old time. Only a schedule that has never fired, and is moved far, simply goes
// on from now: it is being set up, and its old times were never meant.
func (s Spec) Resume(old Spec, nextAt, lastAt *time.Time, now time.Time) *time.Time {
	// The zero Schedule never fires.
	before, _ := Parse(old)
	moved, _ := Parse(s)

	if nextAt != nil && !nextAt.After(now) {
		nextAt, lastAt = before.nextOrNil(now), &now
	}

	next := moved.nextOrNil(now)
	firedLately := lastAt != nil && now.Sub(*lastAt) < widestMove

	switch {
	case s.Kind == Interval || lastAt != nil && lastAt.After(now):
		return next
	case nextAt != nil && s == old:
		return nextAt
	case nextAt == nil && firedLately:
		return moved.nextOrNil(lastAt.Add(widestMove))
	case nextAt == nil:
		return next
	}

	switch shifted, found := moved.counterpart(*nextAt, old.Zone, s.Zone); {
	case !found:
		return next
	case shifted.After(now) && firedLately:
		return &shifted
	case shifted.After(now) || next != nil && next.Before(*nextAt):
		return next
	case lastAt != nil || next == nil || nextAt.Sub(shifted) <= smallMove:
		return nextAt
	default:
		return next
	}
}

// counterpart returns what an occurrence has become: that of the same wall time if the schedule names fixed times, or else
// the nearest within half a day.
func (s Schedule) counterpart(occurrence time.Time, oldZone, zone string) (time.Time, bool) {
	instant := occurrence.Unix()

	from, fromErr := LoadZone(oldZone)
	to, toErr := LoadZone(zone)

	if s.rule == nil || fromErr != nil || toErr != nil {
		return time.Time{}, false
	}

	if sameWall := firstReaching(to, wallAt(from, instant)); namesFixedTimes(s.rule) && s.fires(sameWall) {
		return utc(sameWall), true
	}

	later, found := s.Next(utc(instant - 1))
	distance := int64(secondsPerHalfDay)

	if found = found && later.Unix()-instant <= distance; found {
		distance = later.Unix() - instant
	}

	if _, earlier := s.Between(utc(instant-distance), utc(instant-1), 1); len(earlier) > 0 {
		return earlier[0], true
	}

	return later, found
}

func namesFixedTimes(r rule) bool {
	switch r := r.(type) {
	case *cron:
		return r.fixed
	case *rrule:
		return r.placed.fixed
	case once:
		return true
	default:
		return false
	}
}

func (s Schedule) fires(instant int64) bool {
	count, _ := s.Between(utc(instant-1), utc(instant), 0)

	return count > 0
}

func (s Schedule) nextOrNil(after time.Time) *time.Time {
	if next, found := s.Next(after); found {
		return &next
	}

	return nil
}
