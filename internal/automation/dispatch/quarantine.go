package dispatch

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

const quarantineTime = 10 * time.Second

// quarantine has the devices that could not be dispatched, and since when. Passes skip them for a while.
type quarantine struct {
	mutex sync.Mutex
	since map[string]time.Time
}

func (q *quarantine) add(deviceID string, now time.Time) {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	q.since[deviceID] = now
}

// all returns those that are still to be skipped, and forgets the others.
func (q *quarantine) all(now time.Time) []string {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	maps.DeleteFunc(q.since, func(_ string, since time.Time) bool { return now.Sub(since).Abs() >= quarantineTime })

	return slices.Collect(maps.Keys(q.since))
}

func (q *quarantine) inShard(shard int16, now time.Time) []string {
	return list.Filter(q.all(now), func(id string) bool { return store.ShardOf(id) == shard })
}
