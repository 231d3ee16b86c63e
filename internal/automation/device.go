package automation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/internal/list"
)

// atOnce is the wake_at with which a caller's transaction hands a device to the leader. It is no reading of a clock,
// since the two replicas' clocks may differ.
var atOnce = time.Unix(0, 0)

// device is what a transaction has read of one device.
type device struct {
	id string
	// due are its jobs with an occurrence at or before now.
	due []*dueJob
	// runs are the one in flight, those that the transaction opens, and those of the queue that it has needed.
	runs []*run
	// queued says that the table has waiting runs of the device besides those that were woken.
	queued bool
	// unfinished says that some of the due jobs are left for the next visit.
	unfinished bool
	// freeSince is when the last thing in the way of its next command went away, if that is known.
	freeSince time.Time
}

// endWhatIsOver times out the attempt in flight, and expires waiting runs.
func (d *device) endWhatIsOver(now time.Time) {
	d.freeSince = d.handedOverAt()

	for _, r := range d.runs {
		if r.inFlight() && !now.Before(r.deadline()) {
			d.freeSince = r.deadline()
			r.timeOut(now)
		}

		r.expire(now)
	}
}

// open opens a due job's runs, and returns how many older ones its backlog still has room for.
func (d *device) open(job *dueJob, due occurrences, rules rules, now time.Time) (room int) {
	room = backlogSize(job.Backlog)

	for _, r := range job.open(due, rules.types, now) {
		rules.applyHolds(r, job.Labels, now)

		if r.expire(now); r.waiting() {
			room--
		}

		d.runs = append(d.runs, r)
	}

	return room
}

// wasWaiting reports whether one of the runs that were read from the table is waiting.
func (d *device) wasWaiting() bool {
	return slices.ContainsFunc(d.runs, func(r *run) bool { return r.ID != 0 && r.waiting() })
}

// urgentAttempt returns the run in flight if its result cannot wait for a burst.
func (d *device) urgentAttempt() *run {
	for _, r := range d.runs {
		if r.inFlight() && (r.AckTimeout < longestRush+spareTime || d.keepsSomeoneWaiting()) {
			return r
		}
	}

	return nil
}

// keepsSomeoneWaiting reports whether a manual run waits. One that has just been opened is always among the runs.
func (d *device) keepsSomeoneWaiting() bool {
	return slices.ContainsFunc(d.runs, func(r *run) bool { return r.waiting() && r.Origin == jobrun.OriginManual })
}

func (d *device) busy() bool {
	return slices.ContainsFunc(d.runs, (*run).inFlight)
}

// sendBest sends the best of the runs that are free to go, and returns it, if there is one. The device must be free.
func (d *device) sendBest(now time.Time) *run {
	ready := list.Filter(d.runs, func(r *run) bool { return r.waiting() && !r.awaitsRetry(now) })
	if len(ready) == 0 {
		return nil
	}

	best := slices.MinFunc(ready, rank)
	best.send(best.readySince(d.freeSince, now), now)

	return best
}

// rank orders runs: manual first, then by priority, then by age. The job's id settles a tie.
// The index of the queue has the same order.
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
