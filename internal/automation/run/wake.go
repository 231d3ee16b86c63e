package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
)

// WakeNow is the WakeAt with which a caller's transaction hands a device to the leader. It is not a reading of a clock,
// since the two replicas' clocks may differ.
var WakeNow = time.Unix(0, 0)

// setWakeAt has the leader woken when a waiting run's retry or expiry is due, or at latest if that comes first. A run
// that waits only for its device needs no wake-up of its own: whatever frees the device wakes the leader.
func (r *Run) setWakeAt(latest *time.Time, now time.Time) {
	if !r.Waiting() {
		return
	}

	wakeAt := earliest(r.SendBy, latest)
	if r.awaitsRetry(now) {
		wakeAt = earliest(wakeAt, r.NextAttemptAt)
	}

	if r.Admitted() {
		wakeAt = earliest(wakeAt, new(r.LimitWait.AdmittedAt.Add(maxKeptTurn)))
	}

	if never := (&time.Time{}); !cmp.Or(wakeAt, never).Equal(*cmp.Or(r.WakeAt, never)) {
		r.WakeAt, r.Changed = wakeAt, true
	}
}

// SetWakeAts is setWakeAt for all of the device's runs, and for the deadline of the one in flight.
func (d *Device) SetWakeAts(types jobdef.CommandTypes, now time.Time) {
	for _, r := range d.Runs {
		// A deadline that a hold has just shortened may be long past, where the leader does not always look.
		if r.setWakeAt(d.mayShareAt(r, now), now); r.InFlight() && !r.WakeAt.Equal(d.deadline(r, types)) {
			r.WakeAt, r.Changed = new(slices.MaxFunc([]time.Time{d.deadline(r, types), now}, time.Time.Compare)), true
		}

		d.wakeWhenSure(r, now)
	}
}

// mayShareAt is when the next of the device's activities ends, if the run could then share the place of another. It is nil otherwise.
func (d *Device) mayShareAt(r *Run, now time.Time) (at *time.Time) {
	if len(r.Lines()) == 0 || !slices.ContainsFunc(d.Limits, func(l *Limit) bool { return l.CommandType == "" }) {
		return nil
	}

	if !slices.ContainsFunc(d.Activities, func(a column.Activity) bool { return a.CommandType != r.CommandType }) {
		return nil
	}

	for _, a := range d.Activities {
		if end := d.Doubt.Delay(a.StartedAt, endOf(a)); a.EndsAt != nil && end.After(now) {
			at = earliest(at, &end)
		}
	}

	return at
}

// wokenAt is when a caller's transaction handed the device to the leader, or zero if none did.
func (d *Device) wokenAt() time.Time {
	var first *time.Time

	for _, r := range d.Runs {
		if r.WakeAt != nil && r.WakeAt.Equal(WakeNow) {
			first = earliest(first, &r.UpdatedAt)
		}
	}

	return *cmp.Or(first, &time.Time{})
}
