package run

import (
	"time"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// For an hour after the clock has jumped ahead, nothing from before the jump ends on its word:
//
//   - A hold, an activity and an attempt in flight keep the time that they had left.
//   - A hold starts by the earlier of the two times. That goes for a clock that has been put back too.
//   - A waiting run that is too late only by the new time is neither sent nor expired.
//
// Jobs take the jump as an outage, and catch up at once by the new time. Only then do starts and stops keep their order.

// Despite returns the hold as it lasts while the clock is in doubt.
func (h *Hold) Despite(doubt schedule.Doubt) *Hold {
	if doubt.Behind() && h.StartsAt != nil && h.StartsAt.After(doubt.JumpedAt) && h.InForce(doubt.JumpedAt.Add(-doubt.AheadBy)) {
		started := *h
		started.StartsAt = &doubt.JumpedAt

		return &started
	}

	if h.Until == nil || !h.Until.After(doubt.Earliest(doubt.JumpedAt)) {
		return h
	}

	// By the old time it does not even start before the doubt ends.
	if h.StartsAt != nil && !h.StartsAt.Before(doubt.Earliest(doubt.Ends)) {
		return h
	}

	// One that was over when it was made can only have been meant by the old time.
	setAt := *earliest(&h.CreatedAt, h.Until)

	lasting := *h
	lasting.Until = new(doubt.Delay(setAt, *h.Until))

	return &lasting
}

// EndedBy reports whether the hold had been released or had run out by then.
func (h *Hold) EndedBy(instant time.Time) bool {
	return !h.end().After(instant)
}

// heldAt reports whether a hold that has ended was in force at an occurrence. A release that is dated in the future came before it.
func (d *Device) heldAt(h *Hold, occurrence, now time.Time) bool {
	return h.startedBy(occurrence) && occurrence.Before(h.end()) && h.EndedBy(now.Add(max(0, d.Doubt.AheadBy)+schedule.Slack))
}

func (d *Device) mayBeOn(a column.Activity, now time.Time) bool {
	return now.Before(d.Doubt.Delay(a.StartedAt, endOf(a)))
}

func (r *Run) tooLate(now time.Time) bool {
	return r.SendBy != nil && !now.Before(*r.SendBy)
}

// expiryInDoubt reports whether a run that was waiting at the jump is too late by the new time alone.
func (d *Device) expiryInDoubt(r *Run, now time.Time) bool {
	return r.Waiting() && r.tooLate(now) && now.Before(d.Doubt.Delay(r.CreatedAt, *r.SendBy))
}

func (d *Device) expireIfSure(r *Run, now time.Time) {
	if !d.expiryInDoubt(r, now) {
		r.expire(now)
	}
}

func (d *Device) wakeWhenSure(r *Run, now time.Time) {
	if d.expiryInDoubt(r, now) {
		r.WakeAt, r.Changed = new(d.Doubt.Delay(r.CreatedAt, *r.SendBy)), true
	}
}
