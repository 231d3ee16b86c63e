package run

import (
	"time"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Device is what a transaction knows of one device and its runs.
type Device struct {
	ID, Address string
	Labels      map[string]string
	Retired     bool
	// Limits are those that select it.
	Limits []*Limit

	// LastSeenAt is nil if the device has never answered.
	LastSeenAt *time.Time
	// Activities are those of the attempts that have ended. Some may be over.
	Activities []column.Activity
	// HoldIDs are the holds that cover more of the device than their labels select. Some may have ended.
	HoldIDs []int64
	// Changed says that those three must be saved.
	Changed bool

	// Runs are the one in flight, the new ones, and as much of the queue as the next rule could touch.
	Runs []*Run

	// Doubt is that of the clock, and is not stored.
	Doubt schedule.Doubt

	// freeSince is when the last thing in the way of its next command went away, if that is known.
	freeSince time.Time
	// yielding says that a hold's command has just timed out, so any other run has the next turn.
	yielding bool
	// lateStarts are the unsafe runs that have just turned out to have acted after their attempt had ended.
	lateStarts []*Run
	// usageNotes are kept until TakeUsage.
	usageNotes []usageNote
}

// EndOverdue times out the attempt in flight, and ends the waiting runs whose time is up.
func (d *Device) EndOverdue(rules Rules, now time.Time) {
	d.freeSince = d.wokenAt()

	for _, r := range d.Runs {
		if r.InFlight() && !now.Before(d.deadline(r, rules.Types)) {
			d.freeSince, d.yielding = d.deadline(r, rules.Types), r.fromHold()
			r.timeOut(d.deadline(r, rules.Types), now)
			d.track(r, rules.Types, now)
		}

		d.expireIfSure(r, now)
	}

	d.settleHoldCommands(rules.Holds, now)
}

// admit ends a run that may not go to the device at all.
func (d *Device) admit(r *Run, source Source, rules Rules, now time.Time) {
	if d.Retired {
		r.Retire(now)
	} else {
		d.ApplyHolds(r, source, rules.Holds, now)
	}
}
