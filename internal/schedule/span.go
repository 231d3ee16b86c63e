package schedule

import "time"

// widestShift exceeds any UTC offset, and any jump that a zone's clock has made (24 hours).
const widestShift = 2 * secondsPerDay

// A span is a run of instants over which a zone keeps one UTC offset. Neighbours may share it.
//
// A wall time is what the zone's clock shows, counted in seconds as if that were UTC: an instant
// plus its offset.
type span struct {
	location   *time.Location
	start, end int64 // end is the start of the following span
	offset     int64

	// unreached is the earliest wall time that the clock had not got to before this span. It is
	// below start+offset after a gap, and above it after a fold.
	unreached int64
}

// spanAt returns the span that holds an instant. It walks up from earlier, to learn of a fold that
// is still in progress. The start that ZoneBounds gives would not do: just after a zone's last
// listed transition, it can be a date from the yearly rule that was not yet in force.
func spanAt(location *time.Location, instant int64) span {
	current := spanFrom(location, instant-widestShift)
	for current.end <= instant {
		current = current.following()
	}

	return current
}

func (s span) following() span {
	next := spanFrom(s.location, s.end)
	next.unreached = max(s.unreached, s.end+s.offset)

	return next
}

func spanFrom(location *time.Location, start int64) span {
	local := time.Unix(start, 0).In(location)
	_, offset := local.Zone()
	_, bound := local.ZoneBounds()

	end := bound.Unix()

	switch {
	case bound.IsZero():
		end = lastSecond + 2*widestShift
	case end <= start:
		// Past the listed transitions, Go ends a year's last span 365 days after 1 January. On
		// 31 December of a leap year that has already gone by.
		end = start + secondsPerDay - start%secondsPerDay
	}

	return span{location: location, start: start, end: end, offset: int64(offset), unreached: start + int64(offset)}
}

// firstReaching returns the first instant at which the zone's clock shows a wall time or a later
// one: the first pass of a fold, or the end of a gap. time.Date promises neither.
func firstReaching(location *time.Location, wall int64) int64 {
	current := spanFrom(location, wall-widestShift)
	for current.end+current.offset <= wall {
		current = current.following()
	}

	return max(wall-current.offset, current.start)
}

// wallAt returns what the zone's clock shows at an instant.
func wallAt(location *time.Location, instant int64) int64 {
	_, offset := time.Unix(instant, 0).In(location).Zone()

	return instant + int64(offset)
}

func midnightOf(wall int64) int64 {
	return floorDiv(wall, secondsPerDay) * secondsPerDay
}

// floorDiv rounds down, where Go's division would round the times before 1970 up.
func floorDiv(number, divisor int64) int64 {
	return (number - floorMod(number, divisor)) / divisor
}

func floorMod(number, divisor int64) int64 {
	return (number%divisor + divisor) % divisor
}
