package broker

import "time"

// CautiousRate is what is expected of a broker that may well be slow, in messages a second. A prepared burst begins all its
// attempts at once, so no measurement comes in time to correct a guess that is too high.
const CautiousRate = 4000

const (
	// longSend is how long a batch must take to show by itself that the broker is slow. A shorter one may be mostly one round trip.
	longSend = 250 * time.Millisecond
	// A long send of less than fewMessages may only have met a pause, such as a cluster's election. It counts for pauseMemory.
	fewMessages = 100
	pauseMemory = time.Minute
	// A short send of manyMessages is more than a round trip. It is easily disturbed, so it counts for only a share.
	manyMessages = 1000
	shortShare   = 0.25
)

// Pace is how many messages a second a connection takes.
type Pace struct {
	// Expected stands until something has been measured.
	Expected float64
	// Limit is zero if there is none.
	Limit int
}

// speed estimates how many messages a second a connection takes. What a large batch has shown holds however long the
// connection is idle, so the next burst finds the room that the last one had.
type speed struct {
	usual float64
	// paused is the best rate since the last pause.
	paused   float64
	pausedAt time.Time
}

func (s *speed) record(count int, took time.Duration, now time.Time) {
	measured := float64(count) / max(took, time.Microsecond).Seconds()
	s.paused = max(s.paused, measured)

	switch long := took >= longSend; {
	case count == 0:
	case long && count < fewMessages:
		s.paused, s.pausedAt = measured, now
	case long || measured > s.usual:
		s.usual = measured
	case count >= manyMessages:
		s.usual += shortShare * (measured - s.usual)
	}
}

func (s *speed) rate(now time.Time) float64 {
	if now.Sub(s.pausedAt) < pauseMemory {
		return min(s.paused, s.usual)
	}

	return s.usual
}
