package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// A hold's commands are its own, and for an emergency stop one for each activity. Each is a manual run that:
//
//   - is repeated until the device acknowledges it, refuses it for good, or the hold ends;
//   - gets its first attempt even if the hold has ended by then, so that a quick release leaves no valve open;
//   - waits only briefly for an unsafe attempt that the hold has stopped;
//   - waits for as long as its device is retired.
//
// The order in which an emergency stop ends things is in stop_order.go.

const (
	// HoldPriority puts a hold's command ahead of those with the default priority.
	HoldPriority = 0
	// LaterHoldPriority is that of one which waits for other activities.
	LaterHoldPriority = 1

	// unsafeAttemptGrace is how long after its sending an unanswered unsafe attempt may keep a hold's command waiting.
	unsafeAttemptGrace = 5 * time.Second
	// safeAttemptGrace is the same for a safe attempt. It is the default ack_timeout, so it cuts short only a longer one.
	safeAttemptGrace = time.Minute
	// refusalDelay is the longest time between a command that was refused and its next attempt.
	refusalDelay = 15 * time.Second
	// keptAttempts bounds the record of a command that is repeated for days.
	keptAttempts = 10
)

// HoldCommand is a command that a hold is to send.
type HoldCommand struct {
	// Job is one-off, and has yet to be stored.
	Job    *jobdef.Job
	holdID int64
	// delay lets a pump feed the zones that the hold does not cover.
	delay time.Duration
}

// CommandsFor returns what the hold sends to a device that it has just reached.
func (h *Hold) CommandsFor(d *Device, types jobdef.CommandTypes, now time.Time) (commands []HoldCommand) {
	if h.CommandType != "" {
		commands = append(commands, h.command(d, h.CommandType, h.CommandPayload, types, now))
	}

	if !h.Stop {
		return commands
	}

	for _, a := range d.Running(types, now) {
		start := types[a.CommandType]

		if !slices.ContainsFunc(commands, func(c HoldCommand) bool {
			return start.EndedBy(a.CommandPayload, types[c.Job.CommandType], c.Job.CommandPayload)
		}) {
			commands = append(commands, h.command(d, start.Activity.GetEndedBy(), start.StopPayload(a.CommandPayload), types, now))
		}
	}

	return commands
}

func (h *Hold) command(d *Device, commandType string, payload json.RawMessage, types jobdef.CommandTypes, now time.Time) HoldCommand {
	job := &jobdef.Job{
		DeviceID: d.ID, Name: fmt.Sprint("hold ", h.ID), Labels: map[string]string{}, OneOff: true,
		ScheduleType: schedule.Once, ScheduleExpr: now.Format(time.RFC3339), Timezone: jobdef.DefaultTimezone,
		Enabled: true, Backlog: jobdef.KeepLatest, LastRunAt: new(d.holdCommandInstant(now, types)),
		CommandType: commandType, CommandPayload: payload, Priority: HoldPriority,
		AckTimeout: h.AckTimeout, MaxLateness: new(time.Duration(0)),
		Version: 1, CreatedAt: now, UpdatedAt: now,
	}

	if h.Stop && len(types.Preceding(commandType)) > 0 {
		job.Priority = LaterHoldPriority
	}

	return HoldCommand{Job: job, holdID: h.ID}
}

// holdCommandInstant is now, or else just before the runs that the hold has spared. A newer stop would supersede those, and a
// device drops a start that is older than its last stop. But that is just what must happen to a start that may be on its way.
func (d *Device) holdCommandInstant(now time.Time, types jobdef.CommandTypes) time.Time {
	instant := now

	for _, r := range d.Runs {
		if r.awaitsWindow(r.ScheduledAt) && !r.ScheduledAt.After(instant) {
			instant = r.ScheduledAt.Add(-time.Microsecond)
		}
	}

	if instant.Before(now) && slices.ContainsFunc(d.Running(types, now), func(a column.Activity) bool { return !a.Confirmed }) {
		instant = now
	}

	return manualInstant(instant)
}

// AddHoldCommand creates the run of a command whose job has been stored.
func (d *Device) AddHoldCommand(command HoldCommand, rules Rules, now time.Time) *Run {
	r := d.newRun(command.Job, Manual, *command.Job.LastRunAt, rules, now)
	r.HoldID, d.Runs = command.holdID, append(d.Runs, r)

	// Or its latency would count from the time to which it is dated back.
	if r.ScheduledAt.Before(now) || command.delay > 0 {
		r.NextAttemptAt = new(now.Add(command.delay).Truncate(time.Microsecond))
	}

	if d.Retired {
		d.settleHoldCommands(rules.Holds, now)
	}

	return r
}

// fromHold reports whether the run is a hold's command. An unsafe run names the hold that has stopped it.
func (r *Run) fromHold() bool {
	return r.HoldID != 0 && r.Safe
}

// deadline is when the device's attempt in flight ends unanswered. A hold's command does not wait out an unsafe attempt,
// or a slow safe one. Nor does it give up more than one timeout of its own, when it has let another run have a turn. But a
// close waits out any safe attempt, which may be the pump's stop.
func (d *Device) deadline(inFlight *Run, types jobdef.CommandTypes) time.Time {
	wait := inFlight.AckTimeout

	for _, r := range d.Runs {
		switch {
		case !r.Waiting() || !r.fromHold():
		case !inFlight.Safe && inFlight.stopping():
			wait = min(wait, unsafeAttemptGrace)
		case !inFlight.Safe || r.waitsForPump(types):
		case r.Attempt == 0:
			wait = min(wait, safeAttemptGrace)
		default:
			wait = min(wait, r.AckTimeout)
		}
	}

	return d.Doubt.Delay(*inFlight.SentAt, inFlight.SentAt.Add(wait).Truncate(time.Microsecond))
}

// settleHoldCommands ends those that no hold repeats any more, and puts off those of a retired device, which may return.
func (d *Device) settleHoldCommands(holds Holds, now time.Time) {
	for _, r := range d.Runs {
		switch inForce := holds.InForce(r.HoldID, now); {
		case !r.Waiting() || !r.fromHold():
		case d.Retired && inForce:
			r.putOff(now.Add(refusalDelay))
		case d.Retired:
			r.stop(CodeRetired, retiredMessage, now)
		case r.Attempt > 0 && !inForce:
			r.fail(r.ErrorCode, fmt.Sprintf("hold %d ended before the device had acknowledged this: %s", r.HoldID, cmp.Or(r.ErrorMessage, r.ErrorCode)), now)
		}
	}
}

// repeatDelay is how long after now a hold's command is sent again, once the attempt in flight has ended. After a timeout
// that is at once, so that a gateway which returns always finds an attempt.
func (r *Run) repeatDelay(now time.Time) time.Duration {
	return max(0, r.repeatAt().Sub(now))
}

func (r *Run) repeatAt() time.Time {
	return r.SentAt.Add(min(r.AckTimeout, refusalDelay)).Truncate(time.Microsecond)
}

// dropOldAttempts keeps only the latest.
func (r *Run) dropOldAttempts() {
	if excess := len(r.Attempts) - keptAttempts; excess > 0 {
		skipped := r.SkippedAttempts() + int32(excess)

		r.Attempts = append([]column.Attempt(nil), r.Attempts[excess:]...)
		r.Attempts[0].Skipped = skipped
	}
}

// SkippedAttempts counts the first attempts, which are no longer among Attempts.
func (r *Run) SkippedAttempts() int32 {
	if len(r.Attempts) == 0 {
		return 0
	}

	return r.Attempts[0].Skipped
}
