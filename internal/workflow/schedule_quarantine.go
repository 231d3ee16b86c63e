package workflow

import (
	"maps"
	"slices"
	"sync"
	"time"
)

const scheduleRetryDelay = time.Minute

// scheduleQuarantine has the schedules that this replica could not read, and when it last tried. Their rows stay as they
// are, so they go on as after an outage once they can be read, here or under the next leader.
type scheduleQuarantine struct {
	mutex   sync.Mutex
	triedAt map[int64]time.Time
}

// skipped returns those that are not to be tried yet.
func (q *scheduleQuarantine) skipped(now time.Time) (ids []int64) {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	for id, at := range q.triedAt {
		if now.Sub(at).Abs() < scheduleRetryDelay {
			ids = append(ids, id)
		}
	}

	return ids
}

// all includes those that are to be tried again.
func (q *scheduleQuarantine) all() []int64 {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	return slices.Collect(maps.Keys(q.triedAt))
}

func (q *scheduleQuarantine) add(id int64, now time.Time) {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	if q.triedAt == nil {
		q.triedAt = map[int64]time.Time{}
	}

	q.triedAt[id] = now
}

// remove reports whether the schedule was in quarantine.
func (q *scheduleQuarantine) remove(id int64) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	_, found := q.triedAt[id]
	delete(q.triedAt, id)

	return found
}
