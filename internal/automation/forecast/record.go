package forecast

import (
	"cmp"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Entry is what becomes of one start.
type Entry struct {
	*run.Run

	JobName string
	// StartsAt is nil if it is not sent. EndsAt is when its activity ends or, if it is not sent, its run.
	StartsAt, EndsAt *time.Time
	// Waited is what it waited for last, if that took any time.
	Waited Wait
	// CutBy is the stop that ends it early, if that was not meant for it.
	CutBy *run.Run

	// ClosedValves is for how long a pump runs with none of its valves open.
	ClosedValves time.Duration

	waiting      Wait
	waitingSince time.Time
}

// Wait is what a run waits for.
type Wait struct {
	Reason    automationv1.WaitReason
	LimitName string
}

// Outcome sorts the entry.
func (e *Entry) Outcome() automationv1.ForecastOutcome {
	switch {
	case e.Status == run.Failed && (e.Faulted() || e.ErrorCode == run.CodeSuperseded):
		return automationv1.ForecastOutcome_FORECAST_OUTCOME_LOST
	case e.Status == run.Failed:
		return automationv1.ForecastOutcome_FORECAST_OUTCOME_HELD
	case e.delayed():
		return automationv1.ForecastOutcome_FORECAST_OUTCOME_DELAYED
	default:
		return automationv1.ForecastOutcome_FORECAST_OUTCOME_ON_TIME
	}
}

func (e *Entry) delayed() bool {
	return e.StartsAt == nil || e.StartsAt.Sub(e.ScheduledAt) > schedule.AllowedDrift || e.Waited.Reason != 0
}

// record follows the starts. Those that fall due after until matter only as the valves of earlier pumps.
type record struct {
	types  jobdef.CommandTypes
	limits run.Limits
	jobs   map[int64]*jobdef.Job
	until  time.Time

	entries []*Entry
	// byRun has the entries whose runs are open.
	byRun map[*run.Run]*Entry
	// open counts those of them that fell due before until, and lastEnd is when the last activity of such a run is over.
	open    int
	lastEnd time.Time
}

func (c *record) counts(e *Entry) bool {
	return e.ScheduledAt.Before(c.until)
}

// unsettled reports whether anything may yet happen to an entry.
func (c *record) unsettled(now time.Time) bool {
	return c.open > 0 || now.Before(c.lastEnd)
}

func (c *record) changed(r *run.Run, now time.Time) {
	e := c.byRun[r]
	if e == nil {
		if !c.types.StartsActivity(r.CommandType) {
			return
		}

		e = &Entry{Run: r, JobName: cmp.Or(c.jobs[r.JobID], &jobdef.Job{}).Name}
		c.byRun[r], c.entries = e, append(c.entries, e)

		if c.counts(e) {
			c.open++
		}
	}

	if e.waiting.Reason != 0 && e.waitingSince.Before(now) {
		e.Waited = e.waiting
	}

	e.waiting, e.waitingSince = c.waitOf(r, now), now

	if r.Status == run.Failed {
		e.EndsAt = &now
	}

	if !r.Open() {
		if delete(c.byRun, r); c.counts(e) {
			c.open--
		}
	}
}

func (c *record) waitOf(r *run.Run, now time.Time) Wait {
	switch {
	case r.WaitsForPlace() && r.LimitWait.Group.LimitID == 0:
		return Wait{Reason: automationv1.WaitReason_WAIT_REASON_ACTIVITY}
	case r.WaitsForPlace():
		return Wait{automationv1.WaitReason_WAIT_REASON_LIMIT, cmp.Or(c.limits.Get(r.LimitWait.Group.LimitID), &run.Limit{}).Name}
	case r.NextAttemptAt == nil || !r.NextAttemptAt.After(now):
		return Wait{}
	case r.LimitWait != nil && r.LimitWait.Postponed:
		return Wait{Reason: automationv1.WaitReason_WAIT_REASON_ACTIVITY}
	case r.Attempt == 0:
		return Wait{Reason: automationv1.WaitReason_WAIT_REASON_WINDOW}
	default:
		return Wait{Reason: automationv1.WaitReason_WAIT_REASON_RETRY_DELAY}
	}
}

// answered takes a run that its device has just acknowledged.
func (c *record) answered(d *device, r *run.Run, now time.Time) {
	d.on = slices.DeleteFunc(d.on, func(e *Entry) bool {
		if e.EndsAt != nil && !e.EndsAt.After(now) {
			return true
		}

		if !c.types[e.CommandType].EndedBy(e.CommandPayload, c.types[r.CommandType], r.CommandPayload) {
			return false
		}

		if e.EndsAt = &now; r.HoldID != 0 || e.delayed() {
			e.CutBy = r
		}

		return true
	})

	e := c.byRun[r]
	if e == nil {
		return
	}

	end := c.until.Add(Overrun)
	if duration := c.types[r.CommandType].Duration(r.CommandPayload); duration > 0 {
		end = now.Add(duration)
		e.EndsAt = &end
	}

	if e.StartsAt, d.on = r.SentAt, append(d.on, e); end.After(c.lastEnd) && c.counts(e) {
		c.lastEnd = end
	}
}

// close notes what the runs that are left go on waiting for.
func (c *record) close() []*Entry {
	for _, e := range c.byRun {
		e.Waited = cmp.Or(e.waiting, e.Waited)
	}

	noteClosedValves(c.entries, c.types)

	return list.Filter(c.entries, c.counts)
}
