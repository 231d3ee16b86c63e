package schedule

import "time"

// wallTimes are what a rule is to instants: a set of wall times, asked about a range that includes both ends.
type wallTimes interface {
	first(low, high int64) (wall int64, found bool)
	count(low, high int64) int64
}

// cron places a pattern of wall times in a zone. Within one span, wall times and instants differ by
// a constant, so daylight saving matters only where spans meet.
type cron struct {
	pattern  wallTimes
	location *time.Location

	// fixed is set when neither the hour nor the minute field starts with a star.
	fixed bool
}

func (c *cron) first(from, through int64) (int64, bool) {
	if from > through {
		return 0, false
	}

	for current := spanAt(c.location, from); ; current = current.following() {
		low, high := c.wallRange(current, from, through)

		if wall, found := c.pattern.first(low, high); found {
			// A time from the gap before the span fires at the span's start.
			return max(wall-current.offset, current.start), true
		}

		if current.end > through {
			return 0, false
		}
	}
}

func (c *cron) count(from, through int64) int64 {
	if from > through {
		return 0
	}

	var total int64

	for current := spanAt(c.location, from); ; current = current.following() {
		low, high := c.wallRange(current, from, through)

		// The times in a gap and the one that ends it all fire at one instant.
		if opening := current.start + current.offset; low < opening {
			total += min(c.pattern.count(low, opening), 1)
			low = opening + 1
		}

		total += c.pattern.count(low, high)

		if current.end > through {
			return total
		}
	}
}

// wallRange returns the wall times that fire in the part of a span that lies in [from, through].
func (c *cron) wallRange(current span, from, through int64) (low, high int64) {
	low = max(from, current.start) + current.offset
	high = min(through, current.end-1) + current.offset

	// Fixed times resume where the clock had got to, which takes in a gap and leaves out the second
	// pass of a fold. A gap no longer counts once the span's first instant has gone by.
	if c.fixed && (from <= current.start || low < current.unreached) {
		low = current.unreached
	}

	return low, high
}
