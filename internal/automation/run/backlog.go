package run

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Rule 8: backlog is bounded. A job keeps its newest unsent scheduled runs, as many as schedule.BacklogSize allows.
// An outage leaves one MISSED run for all the occurrences that it passed over. Behind a busy device, each run that is
// displaced ends as MISSED itself.

// unreadableDelay is the time between two tries at a schedule that cannot be read.
const unreadableDelay = 30 * time.Second

// DueJob is a job whose NextRunAt has come. The store reads only the fields that CreateRuns needs, and copies the retry
// policy to the new runs itself.
type DueJob struct {
	jobdef.Job

	// NextHasRun says that the run of NextRunAt was stored without the job being moved on.
	NextHasRun bool
	// FirstFiredAt and LastFiredAt are the first and the last of the due occurrences that have a run already, as far as
	// LastRunAt shows. There are such only if the clock has been wrong, or the job's row was changed by hand.
	FirstFiredAt, LastFiredAt *time.Time
	// WrittenOff says that any of the due occurrences may have been sent before a restore. So all are missed.
	WrittenOff bool

	// Advanced says that CreateRuns has moved NextRunAt and LastRunAt on.
	Advanced bool
	// Repeats counts the occurrences that CreateRuns passed over because they had a run.
	Repeats int64
}

// Room is how many of a job's stored runs may stay in its backlog, beside those that were just created. The newest stay.
type Room struct {
	DeviceID string
	JobID    int64
	Size     int
}

// CreateRuns creates a run for each due occurrence that the backlog has room for, after a MISSED run for each stretch
// of older ones. It moves the job on to its next occurrence, and returns the room that is left.
func (d *Device) CreateRuns(job *DueJob, rules Rules, cache CatchUpCache, now time.Time) Room {
	var expectedRepeats int64

	if job.NextHasRun {
		job.FirstFiredAt, job.LastFiredAt = job.NextRunAt, cmp.Or(job.LastFiredAt, job.NextRunAt)
		job.LastRunAt, job.NextHasRun, expectedRepeats = job.NextRunAt, false, 1
	}

	key := job.catchUpKey(rules.Types)
	due, room := cache.get(key, now), Room{DeviceID: d.ID, JobID: job.ID, Size: key.backlog}

	create := func(occurrence time.Time) *Run {
		r := d.newRun(&job.Job, Scheduled, occurrence, rules, now)
		d.Runs, job.LastRunAt = append(d.Runs, r), &occurrence

		return r
	}

	if due.err != nil {
		if job.UnreadableSince == nil {
			create(key.NextAt).fail(CodeInvalidJob, fmt.Sprintf("the job does not fire until its schedule can be read: %v", due.err), now)
		}

		// Another replica, or this one with newer time zones, may be able to read it.
		job.Advanced, job.UnreadableSince, job.NextRunAt = true, &key.NextAt, new(now.Add(unreadableDelay).Truncate(time.Second))

		return room
	}

	for _, missed := range due.Missed {
		r := create(missed.First)
		if r.miss(missed.Count, now); job.WrittenOff {
			r.ErrorMessage, r.OutcomeUnknown = writeOffMessage, true
			d.mayHaveStarted(r, rules.Types, now)
		}
	}

	for _, occurrence := range due.Due {
		r := create(occurrence)
		d.admit(r, Source{Labels: job.Labels}, rules, now)

		if r.expire(now); r.InBacklog() {
			room.Size--
		}
	}

	if job.UnreadableSince == nil {
		job.Repeats = max(0, due.Repeats-expectedRepeats)
	}

	job.Advanced, job.UnreadableSince, job.NextRunAt = true, nil, due.next

	return room
}

// Displace ends a run that is older than those which fill its job's Room.
func (r *Run) Displace(now time.Time) {
	switch {
	case !r.InBacklog():
	case r.awaitsWindow(r.ScheduledAt) && !r.WaitsForPlace(), r.standsAside(column.ForOtherStart) && r.LimitWait.Group.LimitID == 0:
		r.fail(CodeOutsideWindow, "it fell due outside its job's window, and a newer occurrence took its place", now)
	case r.WaitsForPlace():
		r.miss(1, now)
		r.ErrorMessage = "it was still waiting for a place when its job fell due again"
	default:
		r.miss(1, now)
	}
}

// InBacklog leaves out manual runs, and those that have been tried, unless a wait has put off their expiry.
func (r *Run) InBacklog() bool {
	return r.Waiting() && r.Origin == Scheduled && (r.Attempt == 0 || r.LimitWait != nil)
}

func (r *Run) miss(occurrences int64, now time.Time) {
	message := "it had not been sent when a newer occurrence took its place"
	if occurrences > 1 {
		message = fmt.Sprintf("%d occurrences, from this one on, passed while no server was dispatching", occurrences)
	}

	r.MissedCount = occurrences
	r.fail(CodeMissed, message, now)
}

// catchUpKey is all that decides which occurrences of a due job get runs.
type catchUpKey struct {
	schedule.Progress

	spec    schedule.Spec
	backlog int
}

func (j *DueJob) catchUpKey(types jobdef.CommandTypes) catchUpKey {
	key := catchUpKey{Progress: schedule.Progress{NextAt: j.NextRunAt.UTC().Truncate(time.Second)}, spec: j.Schedule().Canonical()}

	if j.LastFiredAt != nil {
		key.LastFiredAt = *j.LastFiredAt
	}

	// A safe job also follows a clock that is wrongly behind, and has missed nothing when that returns.
	if j.FirstFiredAt != nil && !types.Safe(j.CommandType) {
		key.FirstFiredAt = *j.FirstFiredAt
	}

	// That occurrence has had its run, and NextRunAt is none at all.
	if j.UnreadableSince != nil {
		key.Progress = schedule.Progress{NextAt: j.UnreadableSince.UTC(), LastFiredAt: j.UnreadableSince.UTC()}
	}

	if !j.WrittenOff {
		key.backlog = schedule.BacklogSize(jobdef.Backlogs.Encode(j.Backlog))
	}

	return key
}

type catchUp struct {
	schedule.CatchUp

	// next is nil if the job fires no more.
	next *time.Time
	// err says why the schedule cannot be read.
	err error
}

// CatchUpCache saves working out the same schedule for every job of a burst. It is valid for one value of now.
type CatchUpCache map[catchUpKey]catchUp

func (c CatchUpCache) get(key catchUpKey, now time.Time) catchUp {
	due, found := c[key]
	if found {
		return due
	}

	var parsed schedule.Schedule

	if parsed, due.err = schedule.Parse(key.spec); due.err == nil {
		due.CatchUp = parsed.CatchUp(key.Progress, now, key.backlog)
	}

	if !due.Next.IsZero() {
		due.next = new(due.Next)
	}

	c[key] = due

	return due
}
