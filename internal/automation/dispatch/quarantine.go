package dispatch

import (
	"maps"
	"slices"
	"time"
)

const quarantineTime = 10 * time.Second

// quarantine has the devices of a shard that could not be dispatched, and since when. Passes skip them for a while.
type quarantine map[string]time.Time

// devices returns those that are still to be skipped, and forgets the others.
func (q quarantine) devices(now time.Time) []string {
	maps.DeleteFunc(q, func(_ string, since time.Time) bool { return now.Sub(since).Abs() >= quarantineTime })

	return slices.Collect(maps.Keys(q))
}
