package forecast

import (
	"container/heap"
	"time"
)

type timer struct {
	at   time.Time
	fire func()
}

// at has something done when the clock reaches an instant, or next if it is there already.
func (s *simulation) at(instant time.Time, fire func()) {
	if instant.Before(s.Now) {
		instant = s.Now
	}

	heap.Push(&s.timers, timer{instant, fire})
}

// timers is a heap, with the earliest first.
type timers []timer

func (t *timers) Len() int           { return len(*t) }
func (t *timers) Less(i, j int) bool { return (*t)[i].at.Before((*t)[j].at) }
func (t *timers) Swap(i, j int)      { (*t)[i], (*t)[j] = (*t)[j], (*t)[i] }
func (t *timers) Push(item any)      { *t = append(*t, item.(timer)) }

func (t *timers) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]

	return last
}
