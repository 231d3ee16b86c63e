package schedule

import "time"

// AllowedDrift lets an occurrence at the very end of its window go out.
const AllowedDrift = 5 * time.Second

// Limit says how late an occurrence may start. The zero value is no limit.
type Limit struct {
	// Lateness counts from the occurrence. Zero is no limit.
	Lateness time.Duration
	// End is when all occurrences become too late. Zero is never.
	End time.Time
}

// Deadline is when an occurrence becomes too late, or nil if it never does.
func (l Limit) Deadline(occurrence time.Time) *time.Time {
	deadline := Deadline(occurrence, l.Lateness)
	if !l.End.IsZero() && (deadline == nil || l.End.Before(*deadline)) {
		return &l.End
	}

	return deadline
}

// CatchUpWithin is CatchUp up to a time, after late has missed those occurrences that are past the limit by now.
func (s Schedule) CatchUpWithin(limit Limit, from Progress, upTo, now time.Time, backlog int) (late, rest CatchUp) {
	lateUpTo := upTo

	if deadline := limit.Deadline(upTo); deadline == nil || now.Before(*deadline) {
		if limit.Lateness == 0 {
			return CatchUp{}, s.CatchUp(from, upTo, backlog)
		}

		lateUpTo = now.Add(-limit.Lateness)
	}

	if late = s.CatchUp(from, lateUpTo, 0); late.Next.IsZero() {
		return late, CatchUp{}
	}

	from.NextAt = late.Next

	return late, s.CatchUp(from, upTo, backlog)
}

// Follows reports whether an occurrence is the one that comes after count of them, from first on.
func (s Schedule) Follows(occurrence, first time.Time, count int64) bool {
	before, _ := s.Between(first.Add(-time.Second), occurrence.Add(-time.Second), 0)

	return before == count && s.fires(first.Unix())
}
