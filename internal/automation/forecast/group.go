package forecast

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// group is what the store keeps for one.
type group struct {
	column.Group

	places map[string][]run.Place
	// line and placed are in run.LineOrder.
	line, placed []run.Waiter

	wakeAt time.Time
	due    bool
}

func (s *simulation) group(key column.Group) *group {
	if s.groups[key] == nil {
		s.groups[key] = &group{Group: key, places: map[string][]run.Place{}}
	}

	return s.groups[key]
}

func (s *simulation) wakeGroup(g *group) {
	if !g.due && len(g.line)+len(g.placed) > 0 {
		g.due, s.dueGroups = true, append(s.dueGroups, g)
	}
}

func (g *group) waitersLike(w run.Waiter) *[]run.Waiter {
	if w.HasPlace {
		return &g.placed
	}

	return &g.line
}

func (s *simulation) saveLines(d *device, r *run.Run) {
	for key, w := range d.lines[r] {
		waiters := s.groups[key].waitersLike(w)

		if at, _ := slices.BinarySearchFunc(*waiters, w, run.LineOrder); at == 0 {
			*waiters = (*waiters)[1:]
		} else {
			*waiters = slices.Delete(*waiters, at, at+1)
		}
	}

	delete(d.lines, r)

	for _, key := range r.Lines() {
		w := r.WaiterIn(key)
		waiters := s.group(key).waitersLike(w)
		at, _ := slices.BinarySearchFunc(*waiters, w, run.LineOrder)

		if d.lines[r] == nil {
			d.lines[r] = map[column.Group]run.Waiter{}
		}

		*waiters, d.lines[r][key] = slices.Insert(*waiters, at, w), w
	}
}

func (s *simulation) savePlaces(d *device) {
	if len(d.groups) == 0 {
		return
	}

	for _, g := range d.groups {
		delete(g.places, d.ID)
	}

	for _, place := range d.Places(s.Types, s.Now) {
		s.groups[place.Group].places[d.ID] = append(s.groups[place.Group].places[d.ID], place)
	}
}

// read returns as much of a group as a pass over the lines reads.
func (s *simulation) read(g *group) *run.Group {
	var places []run.Place

	for id, own := range g.places {
		if slices.ContainsFunc(own, func(p run.Place) bool { return p.EndsAt.After(s.Now) }) {
			places = append(places, own...)
		} else {
			delete(g.places, id)
		}
	}

	read := run.NewGroup(g.Group, s.Limits.Get(g.LimitID), places, s.LatestStarts[g.Group], schedule.Doubt{}, s.Now)
	length := read.LineLength(s.Limits, s.Now)

	for _, w := range slices.Concat(g.placed, g.line[:min(len(g.line), length+1)]) {
		read.AddWaiter(w, length)
	}

	return read
}

func (s *simulation) passOverLines(due []*group) {
	turns := run.Turns{Groups: map[column.Group]*run.Group{}, Types: s.Types, Now: s.Now, MaySend: func(*run.Device, *run.Run) bool { return true }}

	for _, g := range due {
		g.due, turns.Groups[g.Group] = false, s.read(g)
		turns.Groups[g.Group].DueAt = s.Now
	}

	called, sent := s.call(due, turns.Groups), map[string]*run.Run{}

	for _, r := range turns.Take(func(id string) *run.Device { return s.devices[id].Device }) {
		sent[r.DeviceID] = r
	}

	for key, g := range turns.Groups {
		if g.Started != nil {
			s.LatestStarts[key] = g.Started
		}
	}

	for _, d := range called {
		d.JoinLines(s.Types, s.Now)
		s.finish(d, sent[d.ID])
	}

	for _, g := range due {
		s.setWakeup(g, turns.Groups[g.Group].WakeAt(s.Now))
	}
}

// call brings the devices of the called waiters up to now, and reads their other groups.
func (s *simulation) call(due []*group, read map[column.Group]*run.Group) (called []*device) {
	seen := map[string]bool{}

	for _, g := range due {
		for _, w := range read[g.Group].Called(s.Now) {
			if !seen[w.DeviceID] {
				seen[w.DeviceID], called = true, append(called, s.devices[w.DeviceID])
			}
		}
	}

	for _, d := range called {
		s.bringUpToNow(d)

		for _, other := range d.groups {
			if read[other.Group] == nil {
				read[other.Group] = s.read(other)
			}
		}
	}

	return called
}

func (s *simulation) setWakeup(g *group, at *time.Time) {
	switch {
	case at == nil:
		g.wakeAt = time.Time{}
	case !at.After(s.Now):
		s.wakeGroup(g)
	case !at.Equal(g.wakeAt):
		instant := *at
		g.wakeAt = instant

		s.at(instant, func() {
			if g.wakeAt.Equal(instant) {
				s.wakeGroup(g)
			}
		})
	}
}
