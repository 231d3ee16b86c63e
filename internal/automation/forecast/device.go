package forecast

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

type device struct {
	*run.Device

	jobs      []*run.DueJob
	jobLabels []map[string]string
	groups    []*group
	// lines says in which lines its runs stand, and as what.
	lines map[*run.Run]map[column.Group]run.Waiter
	// on has the entries of its activities.
	on []*Entry

	wakeAt         time.Time
	due, answering bool
}

func (s *simulation) add(stored *run.Device) {
	d := &device{Device: stored, lines: map[*run.Run]map[column.Group]run.Waiter{}}
	d.groups, s.devices[d.ID] = list.Map(d.Groups(), s.group), d

	for _, r := range d.Runs {
		r.Changed, r.LinesChanged, s.lastID = true, true, max(s.lastID, r.ID)
	}

	// The answer to a start in flight sets the gap.
	for _, g := range d.groups {
		if at := slices.IndexFunc(d.Runs, func(r *run.Run) bool { return s.LatestStarts[g.Group] != nil && s.LatestStarts[g.Group].ID == r.ID }); at >= 0 {
			s.LatestStarts[g.Group] = d.Runs[at]
		}
	}

	for _, a := range d.Activities {
		s.lastID = max(s.lastID, a.RunID)
	}

	d.Changed = true
	s.save(d)
	s.wake(d)
}

func (s *simulation) wake(d *device) {
	if !d.due {
		d.due, s.dueDevices = true, append(s.dueDevices, d)
	}
}

// bringUpToNow takes the steps of a pass that come before anything is sent.
func (s *simulation) bringUpToNow(d *device) {
	// Pairing pumps with valves compares runs with each other.
	s.steps += len(d.jobs) + len(d.Runs) + len(d.Runs)*len(d.Runs)/64
	d.EndOverdue(s.rules, s.Now)

	for _, job := range d.jobs {
		if job.NextRunAt != nil && !job.NextRunAt.After(s.Now) {
			displace(d, d.CreateRuns(job, s.rules, s.cache, s.Now), s.Now)
		}
	}

	for _, stop := range d.DueStops() {
		d.ExpireStartsBefore(stop, s.Types, s.Now)
	}

	d.Pace(s.rules, s.Now)

	for _, r := range d.NewToLimits(s.Types, s.Now) {
		r.InheritTurn(s.previous(d, r))
	}

	d.JoinLines(s.Types, s.Now)
}

// displace ends the job's older runs that its backlog has no room for.
func displace(d *device, room run.Room, now time.Time) {
	for _, r := range slices.Backward(d.Runs) {
		if r.ID != 0 && r.JobID == room.JobID && r.InBacklog() {
			if room.Size--; room.Size < 0 {
				r.Displace(now)
			}
		}
	}
}

// previous returns the stored scheduled run of the job before one, or nil.
func (s *simulation) previous(d *device, r *run.Run) *run.Run {
	for _, other := range slices.Backward(d.Runs) {
		if other.ID != 0 && other.JobID == r.JobID && other.Origin == run.Scheduled && other.ScheduledAt.Before(r.ScheduledAt) {
			return other
		}
	}

	return s.Previous[r.JobID]
}

// finish takes the other steps. sent is the start that has just had its turn, if any.
func (s *simulation) finish(d *device, sent *run.Run) {
	if next := d.Next(s.Now); next != nil {
		d.Send(next, s.Now)
		sent = next
	}

	if sent != nil {
		d.Supersede(sent, s.rules, s.Now)
	}

	d.SetWakeAts(s.Types, s.Now)
	s.save(d)
}

// save does what the store would with the device's changes.
func (s *simulation) save(d *device) {
	changed, attempted := d.Changed, d.Changed

	for _, r := range d.Runs {
		if r.ID == 0 {
			s.lastID++
			r.ID, s.created = s.lastID, s.created+1
		}

		if r.LinesChanged {
			s.saveLines(d, r)
		}

		if r.Changed {
			changed, attempted = true, attempted || r.Attempt > 0
			s.record.changed(r, s.Now)
		}

		if last := s.Previous[r.JobID]; !r.Open() && r.Origin == run.Scheduled && (last == nil || !last.ScheduledAt.After(r.ScheduledAt)) {
			s.Previous[r.JobID] = r
		}

		r.Changed, r.LinesChanged = false, false
	}

	d.Runs, d.Changed = slices.DeleteFunc(d.Runs, func(r *run.Run) bool { return !r.Open() }), false

	if attempted {
		s.savePlaces(d)
	}

	for _, g := range d.groups {
		if changed {
			s.wakeGroup(g)
		}
	}

	s.setTimer(d)
}

func (s *simulation) setTimer(d *device) {
	if d.Busy() && !d.answering {
		d.answering, s.busy = true, append(s.busy, d)
	}

	var next time.Time

	consider := func(instant *time.Time) {
		if instant != nil && (next.IsZero() || instant.Before(next)) {
			next = *instant
		}
	}

	for _, job := range d.jobs {
		consider(job.NextRunAt)
	}

	for _, r := range d.Runs {
		if r.Waiting() {
			consider(r.WakeAt)
		}
	}

	if next.IsZero() || next.Equal(d.wakeAt) {
		d.wakeAt = next

		return
	}

	d.wakeAt = next
	s.at(next, func() {
		if d.wakeAt.Equal(next) {
			d.wakeAt = time.Time{}
			s.wake(d)
		}
	})
}
