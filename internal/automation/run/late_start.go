package run

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// A start may reach its device after the hold's command that was to stop it, since that command does not wait until the
// start has expired. So the hold stops it again, with a new key:
//
//   - when its success is reported late;
//   - when it expires and may be on. No device acts on it after that, so this stop is sure to come last.
//
// Until that expiry, even a hold that has ended does so, unless something has started the same thing since.

// StartedLate reports whether a result has just shown that an unsafe command acted after its attempt had ended, on a
// device that a hold may have commanded since.
func (d *Device) StartedLate() bool {
	return len(d.lateStarts) > 0 && len(d.HoldIDs) > 0
}

// StopAgain returns the commands of the device's holds that undo what StartedLate has found.
func (d *Device) StopAgain(rules Rules, now time.Time) []HoldCommand {
	inForce := list.Filter(d.commandingHolds(rules.Holds), func(h *Hold) bool { return h.InForce(now) })

	// Whether a hold that has ended stops it depends on the run in flight, which only the leader's pass reads.
	for _, r := range d.lateStarts {
		if len(inForce) == 0 && !r.Open() && r.WakeAt != nil {
			r.WakeAt = &now
		}
	}

	return d.commandsEnding(d.lateStarts, inForce, rules.Types, now)
}

// wakeAtExpiry is for a run that has just failed. Its last attempt may still be on its way.
func (r *Run) wakeAtExpiry(now time.Time) {
	if !r.Safe && r.OutcomeUnknown && now.Before(r.expiresAt(*r.SentAt)) {
		r.WakeAt = new(r.expiresAt(*r.SentAt))
	}
}

// StopExpiredStarts returns the commands that follow the starts which wakeAtExpiry has woken. The rules must have the
// holds that had not ended when those were sent.
func (d *Device) StopExpiredStarts(rules Rules, now time.Time) (commands []HoldCommand) {
	for _, r := range d.Runs {
		if r.Open() || r.WakeAt == nil || now.Before(*r.WakeAt) {
			continue
		}

		r.WakeAt, r.Changed = nil, true

		holds := list.Filter(d.commandingHolds(rules.Holds), func(h *Hold) bool { return h.end().After(*r.SentAt) })
		if len(holds) == 0 || !rules.Types.StartsActivity(r.CommandType) {
			continue
		}

		// With no word of it, it may have come after whatever the device has acknowledged.
		if last := r.Attempts[len(r.Attempts)-1]; finalOutcome(last) == column.TimedOut {
			d.begin(r, last, rules.Types, now)
		}

		if slices.ContainsFunc(d.Running(rules.Types, now), func(a column.Activity) bool { return a.RunID == r.ID }) {
			commands, d.freeSince = append(commands, d.commandsEnding([]*Run{r}, holds, rules.Types, now)...), now
		}
	}

	return commands
}

// commandingHolds returns those of the holds that have sent the device their commands.
func (d *Device) commandingHolds(holds Holds) []*Hold {
	return list.Filter(list.Map(d.HoldIDs, func(id int64) *Hold { return holds.byID[id] }), func(h *Hold) bool { return h != nil && h.Commands() })
}

// commandsEnding schedules each command just after its start was sent, so that by rule 6 it undoes nothing newer.
func (d *Device) commandsEnding(starts []*Run, holds []*Hold, types jobdef.CommandTypes, now time.Time) (commands []HoldCommand) {
	for _, h := range holds {
		for _, c := range h.CommandsFor(d, types, now) {
			ended := slices.IndexFunc(starts, func(r *Run) bool {
				return types.Stops(c.Job.CommandType, c.Job.CommandPayload, r.CommandType, r.CommandPayload)
			})

			if ended >= 0 {
				c.Job.LastRunAt = new(manualInstant(starts[ended].SentAt.Add(time.Microsecond)))
				commands = append(commands, c)
			}
		}
	}

	return commands
}
