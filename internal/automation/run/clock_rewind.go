package run

import (
	"math/rand/v2"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// When the clock has been put back, whatever it dated meanwhile would wait for a time that is far off. So it is rewound.
//
// The clock may just as well have been right before, and be wrong now. So nothing is deleted, and what could do harm in that
// case waits until the clock has stayed put: it is not done while the doubt is Behind.

// UnsentCodes are those with which an occurrence ends for the time's sake. If it had no attempt, it may yet have its turn.
var UnsentCodes = []string{CodeMissed, CodeExpired, CodeOnHold}

// PostdatedJob is a job that was written, or has fired, by a clock that has since been put back by over schedule.Slack.
type PostdatedJob struct {
	*jobdef.Job

	// Upcoming is its first occurrence after now.
	Upcoming time.Time
	// UnsentCode is set if its latest run up to Upcoming is dated in the future and has one of UnsentCodes.
	UnsentCode string
}

// NewPostdatedJob returns nil if the job is not past its upcoming occurrence. An interval or a rule that was to begin in the future
// begins now.
func NewPostdatedJob(job *jobdef.Job, doubt schedule.Doubt, now time.Time) *PostdatedJob {
	if (job.ScheduleType == schedule.Interval || job.ScheduleType == schedule.RRule) && schedule.Postdated(job.CreatedAt, now) && !doubt.Behind() {
		job.CreatedAt = now
	}

	parsed, _ := schedule.Parse(job.Schedule()) // The zero Schedule never fires.

	upcoming, found := parsed.Next(now)
	if !found || job.NextRunAt != nil && !upcoming.Before(*job.NextRunAt) {
		return nil
	}

	return &PostdatedJob{Job: job, Upcoming: upcoming}
}

// Rewinds reports whether the job goes back to its upcoming occurrence.
func (j *PostdatedJob) Rewinds(types jobdef.CommandTypes, doubt schedule.Doubt, now time.Time) bool {
	switch {
	case j.UnsentCode == CodeMissed || j.UnsentCode == CodeExpired:
		return true
	case types.Safe(j.CommandType) && j.LastRunAt != nil && schedule.Postdated(j.LastRunAt.Add(schedule.Slack), now):
		// Or the starts would come back before their stops.
		return true
	default:
		return !doubt.Behind() && (j.UnsentCode == CodeOnHold || j.NextRunAt != nil && schedule.Postdated(j.UpdatedAt, now))
	}
}

// CatchUp is CreateRuns for the leader's pass, which allows for a clock that has been put back.
func (d *Device) CatchUp(job *DueJob, rules Rules, cache CatchUpCache, now time.Time) Room {
	if job.UnreadableSince == nil && rules.Types.Safe(job.CommandType) {
		d.repeatEarlyStop(job, rules, now)
	}

	return d.CreateRuns(job, rules, cache, now)
}

// repeatEarlyStop is for a safe occurrence that has had its run before its time. That stopped nothing which was started
// since, so it gets another, with a key that no receiver has seen. A little earlier, it undoes no start of the same instant.
func (d *Device) repeatEarlyStop(job *DueJob, rules Rules, now time.Time) {
	if job.LastFiredAt == nil {
		return
	}

	r := d.newRun(&job.Job, Scheduled, job.LastFiredAt.Add(-time.Duration(2+rand.N(1000))*time.Microsecond), rules, now)
	d.Runs = append(d.Runs, r)
	d.admit(r, Source{Labels: job.Labels}, rules, now)
	r.expire(now)
}

// Rewind has an attempt that is dated in the future, and the delay after it, count from now.
func (r *Run) Rewind(now time.Time) {
	bringBack := func(instant *time.Time, to time.Time) {
		if instant != nil && instant.After(to) {
			*instant, r.Changed = to, true
		}
	}

	bringBack(&r.CreatedAt, now)
	bringBack(&r.UpdatedAt, now)
	bringBack(r.SentAt, now)

	if len(r.Attempts) > 0 {
		bringBack(&r.Attempts[len(r.Attempts)-1].Answer.At, now)
	}

	switch {
	case !r.Waiting():
		bringBack(r.WakeAt, r.AckDeadline())
	case r.closeOfStop():
		// Only Pace knows whether its pump is off.
	case r.awaitsWindow(now):
		// The window opens by the clock, whatever that has done.
	case r.Attempt == 0 && !r.fromHold():
		bringBack(r.NextAttemptAt, now)
	default:
		bringBack(r.NextAttemptAt, r.freeFrom())
	}

	if r.Waiting() && r.SendBy != nil {
		bringBack(r.WakeAt, *r.SendBy)
	}

	// The leader looks at the run afresh, and puts it off again if a pump is still in its way.
	if r.Changed && r.Waiting() {
		r.WakeAt = new(WakeNow)
	}
}

// PaceAgain has the leader work out afresh how long a stop's own close waits for its pump. It stays put off until then.
func (r *Run) PaceAgain() {
	if r.Waiting() && r.closeOfStop() {
		r.WakeAt, r.Changed = new(WakeNow), true
	}
}

func (r *Run) closeOfStop() bool {
	return r.fromHold() && r.Priority == LaterHoldPriority
}

// Rewind has the activities that are dated in the future count from now, which is the latest that they can have begun.
func (d *Device) Rewind(types jobdef.CommandTypes, now time.Time) {
	for i, a := range d.Activities {
		ahead := a.StartedAt.Sub(now)

		switch {
		case schedule.Postdated(a.StartedAt, now):
			d.Activities[i].StartedAt = now
		case a.Confirmed && !a.Overlaps && a.EndsAt != nil && ahead <= 0 && types.StartsActivity(a.CommandType):
			// Its end counts from the answer, which may be all that is dated in the future.
			ahead = a.EndsAt.Sub(now) - types[a.CommandType].Duration(a.CommandPayload)
		default:
			continue
		}

		if a.EndsAt != nil && ahead > 0 {
			d.Activities[i].EndsAt = new(a.EndsAt.Add(-ahead))
		}

		d.Changed = true
	}
}
