package automation

import "time"

const shelfTime = 10 * time.Second

// shelf holds the devices of a shard that could not be dispatched, and since when.
type shelf struct {
	since map[string]time.Time
}

func (s *shelf) add(deviceID string, now time.Time) {
	if s.since == nil {
		s.since = map[string]time.Time{}
	}

	s.since[deviceID] = now
}

// devices returns those that are still set aside. It is never nil, which SQL would read as unknown.
func (s *shelf) devices(now time.Time) []string {
	shelved := []string{}

	for deviceID, since := range s.since {
		if now.Sub(since).Abs() < shelfTime {
			shelved = append(shelved, deviceID)
		} else {
			delete(s.since, deviceID)
		}
	}

	return shelved
}
