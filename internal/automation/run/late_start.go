package run

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// A start may reach its device after the hold's command that was to stop it, since that command does not wait it out.
// So the holds in force stop it again, with a new key:
//
//   - when its success is reported late;
//   - when it expires with no result. No device acts on it after that, so this stop is sure to come last.

// wakeAtExpiry is for a run whose attempt has just timed out, which a hold's command may have brought forward.
func (r *Run) wakeAtExpiry(now time.Time) {
	if expiry := r.expiresAt(*r.SentAt); !r.Safe && r.OutcomeUnknown && now.Before(expiry) {
		r.WakeAt = &expiry
	}
}

// noteExpiry takes in that an attempt which was cut short can no longer arrive. If nobody has told what became of it,
// the device may be on, whatever it has acknowledged since.
func (d *Device) noteExpiry(r *Run, types jobdef.CommandTypes, now time.Time) {
	if r.Open() || r.WakeAt == nil || now.Before(*r.WakeAt) {
		return
	}

	r.WakeAt, r.Changed = nil, true

	if attempt := r.Attempts[len(r.Attempts)-1]; finalOutcome(attempt) == column.TimedOut && startsActivity(types, r.CommandType) {
		d.lateStarts = append(d.lateStarts, r)
		d.begin(r, attempt, types, now)
	}
}

// StartedLate reports whether an unsafe command has just been found to have acted after its attempt had ended, or may
// have, on a device that a hold may have commanded since.
func (d *Device) StartedLate() bool {
	return len(d.lateStarts) > 0 && len(d.HoldIDs) > 0
}

// StopAgain returns the commands of the device's holds that undo what StartedLate has found. The device may have carried
// out the start after them.
func (d *Device) StopAgain(rules Rules, now time.Time) (commands []HoldCommand) {
	for _, id := range d.HoldIDs {
		if !rules.Holds.InForce(id, now) {
			continue
		}

		commands = append(commands, list.Filter(rules.Holds.byID[id].CommandsFor(d, rules.Types, now), func(c HoldCommand) bool {
			return slices.ContainsFunc(d.lateStarts, func(r *Run) bool {
				return rules.Types.Stops(c.Job.CommandType, c.Job.CommandPayload, r.CommandType, r.CommandPayload)
			})
		})...)
	}

	return commands
}
