// Package forecast runs the rules of package run over the days to come, in memory, with devices that answer at once. It takes
// the steps of the leader's passes in the same order, and a test holds the two together. It needs no database.
package forecast

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
)

const (
	// Overrun is for how long after its end a forecast follows the runs that are still waiting.
	Overrun = 24 * time.Hour
	// MaxRuns bounds the memory of one forecast, and maxSteps its time. A step is one look at a job or a waiting run.
	MaxRuns  = 300_000
	maxSteps = 20_000_000
)

// ErrTooLarge says that a forecast would create more than MaxRuns runs, or has too many waiting.
var ErrTooLarge = errors.New("the forecast has too many runs")

// State is some devices as they are at one instant, with all those that share a limit with them. A forecast changes it.
type State struct {
	Now time.Time
	// Devices have their limits and all their open runs.
	Devices []*run.Device
	// Jobs have the labels and the names of the open runs' jobs too, which may never fire again.
	Jobs []*jobdef.Job
	// NextHasRun is that of run.DueJob, by job.
	NextHasRun map[int64]bool
	// Previous has each job's latest scheduled run, if that has waited for a place.
	Previous map[int64]*run.Run
	// LatestStarts has those of the groups that have a gap.
	LatestStarts map[column.Group]*run.Run

	Types       jobdef.CommandTypes
	Limits      run.Limits
	Adjustments run.Adjustments
	// Holds are those that have not ended, and Unstarted those of them that have yet to reach their devices.
	Holds, Unstarted []*run.Hold
}

type simulation struct {
	*State

	rules   run.Rules
	devices map[string]*device
	jobs    map[int64]*jobdef.Job
	groups  map[column.Group]*group
	record  *record

	// These are what must be looked at before the clock moves on.
	dueDevices []*device
	dueGroups  []*group
	busy       []*device

	timers    timers
	cache     run.CatchUpCache
	steps     int
	created   int
	lastID    int64
	lastJobID int64
}

// Run returns what becomes of the starts that fall due before until, in the order of their creation.
func Run(ctx context.Context, state *State, until time.Time) ([]*Entry, error) {
	s := newSimulation(state, until)

	for s.Now.Before(until) || s.record.unsettled(s.Now) && s.Now.Before(until.Add(Overrun)) {
		s.settle()

		if s.tooLarge() {
			return nil, ErrTooLarge
		}

		if len(s.timers) == 0 || ctx.Err() != nil {
			break
		}

		s.Now = s.timers[0].at
	}

	return s.record.close(), ctx.Err()
}

func newSimulation(state *State, until time.Time) *simulation {
	s := &simulation{
		State:   state,
		rules:   run.Rules{Types: state.Types, Adjustments: state.Adjustments, Holds: run.IndexHolds(state.Holds...)},
		devices: map[string]*device{}, jobs: jobdef.ByID(state.Jobs), groups: map[column.Group]*group{},
	}
	s.record = &record{types: state.Types, limits: state.Limits, jobs: s.jobs, until: until, byRun: map[*run.Run]*Entry{}}

	for _, d := range state.Devices {
		s.add(d)
	}

	slices.SortFunc(state.Jobs, func(a, b *jobdef.Job) int { return cmp.Compare(a.ID, b.ID) })

	for _, job := range state.Jobs {
		d := s.devices[job.DeviceID]
		d.jobLabels, s.lastJobID = append(d.jobLabels, job.Labels), job.ID

		if job.NextRunAt != nil && touchesActivities(job.CommandType, state.Types) {
			d.jobs = append(d.jobs, &run.DueJob{Job: *job, NextHasRun: state.NextHasRun[job.ID]})
		}
	}

	for _, h := range state.Unstarted {
		s.at(*cmp.Or(h.StartsAt, &s.Now), func() { s.startHold(h) })
	}

	return s
}

// touchesActivities is false for a command that is over as soon as it is answered, and undoes no start.
func touchesActivities(commandType string, types jobdef.CommandTypes) bool {
	return slices.ContainsFunc(append(types.Undone(commandType), commandType), types.StartsActivity)
}

func (s *simulation) tooLarge() bool {
	return s.created > MaxRuns || s.steps > maxSteps
}

// settle does all that happens at one instant. Devices answer once the leader has nothing left to send.
func (s *simulation) settle() {
	s.cache = run.CatchUpCache{}

	for len(s.timers) > 0 && !s.timers[0].at.After(s.Now) {
		heap.Pop(&s.timers).(timer).fire()
	}

	for len(s.dueDevices)+len(s.dueGroups)+len(s.busy) > 0 && !s.tooLarge() {
		switch {
		case len(s.dueDevices) > 0:
			for _, d := range take(&s.dueDevices) {
				d.due = false
				s.bringUpToNow(d)
				s.finish(d, nil)
			}
		case len(s.dueGroups) > 0:
			s.passOverLines(take(&s.dueGroups))
		default:
			for _, d := range take(&s.busy) {
				s.answer(d)
			}
		}
	}
}

func (s *simulation) answer(d *device) {
	d.answering = false

	for _, r := range d.Runs {
		if r.InFlight() {
			d.TakeResult(r, &automationv1.Result{RunId: r.ID, Attempt: r.Attempt}, s.Types, s.Now)
			s.record.answered(d, r, s.Now)
		}
	}

	if s.save(d); len(d.Runs) > 0 {
		s.wake(d)
	}
}

func (s *simulation) startHold(h *run.Hold) {
	alone := run.IndexHolds(h)

	for _, stored := range s.Devices {
		d := s.devices[stored.ID]
		if d.Retired || len(alone.Touching(stored, d.jobLabels)) == 0 {
			continue
		}

		commanded := d.Reach(h, s.rules.Holds, s.Now)

		for _, r := range d.Runs {
			job := cmp.Or(s.jobs[r.JobID], &jobdef.Job{})
			h.StopIfCovered(stored, r, run.Source{Labels: job.Labels, Direct: job.OneOff}, s.Types, s.Now)
		}

		commands := h.StopsForHeldValves(stored, s.Types, s.Now)
		if commanded {
			commands = h.CommandsFor(stored, s.Types, s.Now)
		}

		for _, command := range commands {
			s.lastJobID++
			command.Job.ID = s.lastJobID
			d.AddHoldCommand(command, s.rules, s.Now)
		}

		s.save(d)
		s.wake(d)
	}
}

// take empties a list, and returns what it had.
func take[Item any](items *[]Item) (taken []Item) {
	taken, *items = *items, nil

	return taken
}
