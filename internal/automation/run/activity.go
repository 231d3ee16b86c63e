package run

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// Activities say what is on. One begins when its command is sent, and ends at a definite failure, at an acknowledged
// stop, or when its duration has passed. After an unanswered attempt the device may be on, and is treated as on.
//
// While its attempt is in flight, the run itself stands for the activity. So sending writes nothing more, and the
// activity is stored only once the attempt has succeeded or timed out.

// endless is the end of an activity that lasts until it is stopped, where an instant is needed.
var endless = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// Running returns what is on, or may be. The device's run in flight must be among its Runs.
func (d *Device) Running(types jobdef.CommandTypes, now time.Time) []column.Activity {
	running := d.stored(types, now)

	for _, r := range d.Runs {
		if r.InFlight() && types.StartsActivity(r.CommandType) {
			running = merge(running, r.activity(*r.SentAt, r.expiresAt(*r.SentAt), types), types)
		}
	}

	return running
}

// ActiveUntil is when the last stored activity is over, or nil if there is none.
func (d *Device) ActiveUntil() *time.Time {
	if len(d.Activities) == 0 {
		return nil
	}

	return new(slices.MaxFunc(list.Map(d.Activities, endOf), time.Time.Compare))
}

// stored returns the stored activities that are not over, in a new slice.
func (d *Device) stored(types jobdef.CommandTypes, now time.Time) []column.Activity {
	return list.Filter(d.Activities, func(a column.Activity) bool { return types.StartsActivity(a.CommandType) && d.mayBeOn(a, now) })
}

// track takes in what has just been learnt of one of the run's attempts, if anything has.
func (d *Device) track(r *Run, types jobdef.CommandTypes, now time.Time) {
	attempt := r.learnt
	if r.learnt = nil; attempt == nil {
		return
	}

	outcome, late := finalOutcome(*attempt), attempt.Late != nil
	if late && outcome == column.Succeeded && !types.Safe(r.CommandType) {
		d.lateStarts = append(d.lateStarts, r)
	}

	if note := d.noteUsage(r, types); outcome == column.Succeeded {
		note.successes = append(note.successes, *attempt)
	}

	d.Activities, d.Changed = d.stored(types, now), d.Changed || len(d.Activities) > 0 || len(d.Limits) > 0

	switch {
	case types.StartsActivity(r.CommandType) && outcome != column.Failed:
		d.begin(r, *attempt, types, now)
	case outcome == column.Succeeded:
		// A stop that is acknowledged late says nothing of what was started after it had been sent.
		d.Activities = slices.DeleteFunc(d.Activities, func(a column.Activity) bool {
			startedSince := late && a.StartedAt.After(attempt.SentAt)

			return !startedSince && types[a.CommandType].EndedBy(a.CommandPayload, types[r.CommandType], r.CommandPayload)
		})
	case !r.hasSucceeded() && !r.hasAttemptThat(column.TimedOut):
		d.Activities = slices.DeleteFunc(d.Activities, func(a column.Activity) bool { return a.RunID == r.ID && !a.Overlaps })
	}
}

// begin counts the duration from the last moment at which the device can have acted.
func (d *Device) begin(r *Run, attempt column.Attempt, types jobdef.CommandTypes, now time.Time) {
	succeeded, actedBy := finalOutcome(attempt) == column.Succeeded, now
	if !succeeded {
		actedBy = r.expiresAt(attempt.SentAt)
	}

	activity := r.activity(attempt.SentAt, actedBy, types)

	// If a stop has ended it meanwhile, nobody knows which of the two the device carried out last.
	unstopped := attempt.Late == nil || slices.ContainsFunc(d.Activities, func(a column.Activity) bool { return a.RunID == r.ID })
	activity.Confirmed = succeeded && unstopped

	d.Activities, d.Changed = merge(d.Activities, activity, types), true
}

func (r *Run) activity(sentAt, actedBy time.Time, types jobdef.CommandTypes) column.Activity {
	activity := column.Activity{CommandType: r.CommandType, CommandPayload: r.CommandPayload, RunID: r.ID, StartedAt: sentAt.UTC()}
	if r.LimitWait != nil {
		activity.DueAt = r.ScheduledAt.UTC()
	}

	if duration := types[r.CommandType].Duration(r.CommandPayload); duration > 0 {
		activity.EndsAt = new(actedBy.Add(duration).UTC())
	}

	return activity
}

// merge keeps one activity for each thing. Whether a second start restarts a device's timer is not known, so the later
// end counts.
func merge(activities []column.Activity, added column.Activity, types jobdef.CommandTypes) []column.Activity {
	for i, old := range activities {
		if old.CommandType != added.CommandType || !types[old.CommandType].SameActivity(old.CommandPayload, added.CommandPayload) {
			continue
		}

		if old.StartedAt.After(added.StartedAt) {
			old, added = added, old
		}

		if endOf(old).After(endOf(added)) {
			added.EndsAt = old.EndsAt
		}

		added.Overlaps = added.Overlaps || old.Overlaps || old.RunID != added.RunID
		added.Confirmed = added.Confirmed || old.Confirmed && old.RunID == added.RunID
		activities[i] = added

		return activities
	}

	return append(activities, added)
}

func endOf(activity column.Activity) time.Time {
	return *earliest(activity.EndsAt, &endless)
}
