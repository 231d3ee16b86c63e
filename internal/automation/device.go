package automation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent/jobrun"
)

// atOnce is the wake_at with which a caller's transaction hands a device to the leader. It is no reading of a clock,
// since the two replicas' clocks may differ.
var atOnce = time.Unix(0, 0)

// device is all that decides what one device is sent next.
type device struct {
	// due are its jobs with an occurrence at or before now.
	due []*dueJob
	// runs are its open runs, and then those that the transaction opens.
	runs []*run
}

// advance brings the device up to now: it ends what is over, opens what is due, and sends at most one command.
func (d *device) advance(rules rules, now time.Time) {
	freeSince := d.handedOverAt()

	for _, r := range d.runs {
		if r.inFlight() && !now.Before(r.deadline()) {
			freeSince = r.deadline()
			r.timeOut(now)
		}
	}

	for _, job := range d.due {
		d.runs = append(d.runs, job.open(rules.types, now)...)
	}

	for _, r := range d.runs {
		rules.applyHolds(r, now)
		r.expire(now)
	}

	trimBacklog(d.runs, now)

	if next := d.next(now); next != nil {
		next.send(next.readySince(freeSince, now), now)
		d.supersede(next, rules.types, now)
	}

	for _, r := range d.runs {
		r.setAlarm(now)
	}
}

// next returns the run to send now, if the device is free and one is ready.
func (d *device) next(now time.Time) *run {
	var best *run

	for _, r := range d.runs {
		if r.inFlight() {
			return nil
		}

		if r.waiting() && !r.awaitsRetry(now) && (best == nil || rank(r, best) < 0) {
			best = r
		}
	}

	return best
}

// rank orders runs: manual first, then by priority, then by age. The job's id settles a tie.
func rank(a, b *run) int {
	if a.Origin != b.Origin {
		if a.Origin == jobrun.OriginManual {
			return -1
		}

		return 1
	}

	return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.ScheduledAt.Compare(b.ScheduledAt), cmp.Compare(a.JobID, b.JobID))
}

// supersede ends the waiting runs that would undo the one just sent. One due at the same instant still gets its
// first turn, since its job's priority put it second on purpose.
func (d *device) supersede(sent *run, types *catalog, now time.Time) {
	for _, r := range d.runs {
		older := r.ScheduledAt.Before(sent.ScheduledAt) || r.ScheduledAt.Equal(sent.ScheduledAt) && r.Attempt > 0

		if r.waiting() && older && types.supersedes(sent, r) {
			r.fail(codeSuperseded, fmt.Sprintf("a newer %s, of job %d, was sent", sent.CommandType, sent.JobID), now)
		}
	}
}

// handedOverAt is when a caller's transaction last changed the device's prospects; zero if none did.
func (d *device) handedOverAt() time.Time {
	var first *time.Time

	for _, r := range d.runs {
		if r.WakeAt != nil && r.WakeAt.Equal(atOnce) {
			first = earliest(first, &r.UpdatedAt)
		}
	}

	return *cmp.Or(first, &time.Time{})
}

func (r *run) awaitsRetry(now time.Time) bool {
	return r.NextAttemptAt != nil && r.NextAttemptAt.After(now)
}

func (r *run) readySince(deviceFreeSince, now time.Time) time.Time {
	ready := slices.MaxFunc([]time.Time{*cmp.Or(r.NextAttemptAt, &r.ScheduledAt), deviceFreeSince}, time.Time.Compare)

	return *earliest(&ready, &now)
}

func (r *run) expire(now time.Time) {
	if r.waiting() && r.SendBy != nil && !now.Before(*r.SendBy) {
		r.fail(codeExpired, fmt.Sprintf("it could not be sent within %s of its time", r.SendBy.Sub(r.ScheduledAt)), now)
	}
}

// setAlarm wakes the leader when a waiting run's retry or expiry is due. A run that waits only for the device needs
// no alarm: whatever frees the device hands it over again.
func (r *run) setAlarm(now time.Time) {
	if !r.waiting() {
		return
	}

	alarm := r.SendBy
	if r.awaitsRetry(now) {
		alarm = earliest(alarm, r.NextAttemptAt)
	}

	if never := (&time.Time{}); !cmp.Or(alarm, never).Equal(*cmp.Or(r.WakeAt, never)) {
		r.WakeAt, r.changed = alarm, true
	}
}
