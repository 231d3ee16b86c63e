package run

import (
	"cmp"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Rule 2: one command per device at a time. An attempt keeps its device until it is answered or times out, even if its
// run is stopped meanwhile. Only a hold's command makes it time out sooner (hold_command.go). A unique index on the
// devices of sent runs refuses a second.

// Busy reports whether an attempt is in flight to the device.
func (d *Device) Busy() bool {
	return slices.ContainsFunc(d.Runs, (*Run).InFlight)
}

// Send begins an attempt of the run that Next has returned.
func (d *Device) Send(r *Run, now time.Time) {
	r.readyAt = r.readySince(d.freeSince, now)

	// Its activity will have to say when it was meant to start.
	if r.awaitsWindow(r.ScheduledAt) {
		r.wait()
	}

	r.Status, r.SentAt, r.NextAttemptAt = Sent, &now, nil
	r.ErrorCode, r.ErrorMessage = "", ""
	r.Attempt++
	r.WakeAt = new(r.AckDeadline())

	r.NeedsEvent = true
	r.touch(now)
}

// AckDeadline is when the attempt in flight times out.
func (r *Run) AckDeadline() time.Time {
	return r.SentAt.Add(r.AckTimeout).Truncate(time.Microsecond)
}

// StillWanted reports whether a receiver that has not seen the attempt in flight should act on it. One that has been
// stopped, or whose run is known to have succeeded, is left to time out.
func (r *Run) StillWanted(now time.Time) bool {
	return r.InFlight() && now.Before(r.expiresAt(*r.SentAt)) && !r.stopping() && !r.hasSucceeded()
}

// ExplainWait says why a queued run waits, given the id of the run in flight to its device, or zero. The reason is
// not stored, so that a whole queue need not be rewritten whenever its device changes hands.
func ExplainWait(queued *automationv1.Run, inFlight int64, now time.Time) {
	putOff := queued.GetNextAttemptAt().AsTime().After(now)

	switch {
	case queued.GetWaitReason() == automationv1.WaitReason_WAIT_REASON_LIMIT, queued.GetWaitReason() == automationv1.WaitReason_WAIT_REASON_ACTIVITY:
	case putOff && queued.GetWaitReason() == automationv1.WaitReason_WAIT_REASON_WINDOW:
	case putOff && queued.GetAttempt() == 0:
		queued.WaitReason = automationv1.WaitReason_WAIT_REASON_ACTIVITY
	case putOff:
		queued.WaitReason = automationv1.WaitReason_WAIT_REASON_RETRY_DELAY
	case inFlight != 0 && inFlight != queued.GetId():
		queued.WaitReason, queued.BlockingRunId = automationv1.WaitReason_WAIT_REASON_DEVICE_BUSY, inFlight
	case queued.GetWaitReason() != automationv1.WaitReason_WAIT_REASON_BROKER:
		queued.WaitReason = automationv1.WaitReason_WAIT_REASON_DISPATCH
	}
}

// readySince is where the dispatch latency of the run's next attempt counts from.
func (r *Run) readySince(deviceFreeSince, now time.Time) time.Time {
	ready := slices.MaxFunc([]time.Time{*cmp.Or(r.NextAttemptAt, &r.ScheduledAt), deviceFreeSince}, time.Time.Compare)

	return *earliest(&ready, &now)
}
