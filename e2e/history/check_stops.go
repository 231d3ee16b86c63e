package history

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/list"
)

// checkHeld requires that no unsafe attempt was sent to a covered device between CreateHold's answer and the request to
// release. It goes by the commit: an attempt that left earlier may arrive later, and checkLeader sees to it that the
// devices got nothing else.
func checkHeld(h *History) []Violation {
	var found violations

	runs := h.runsByID()

	for _, change := range list.Filter(h.Stored.Changes, Change.sends) {
		for _, stop := range h.Acknowledged.Stops {
			if run := runs[change.RunID]; !isSafe(run) && stop.inForce(change.Device, change.At) {
				found.add(change.Device, change.At, "%s, a %s, was sent under hold %d", change.Attempt, run.GetCommandType(), stop.GetId())
			}
		}
	}

	return found
}

// checkAllOff requires that all devices confirmed the last stop, and that nothing was on then or at the end.
func checkAllOff(h *History) []Violation {
	var found violations

	last := slices.IndexFunc(h.Acknowledged.Stops, func(stop Stop) bool { return !stop.Confirmed.IsZero() })
	if last < 0 {
		found.add(operator, h.Ended, "the last stop was not confirmed by all devices")
	} else {
		found = stillOn(h.Switches, h.Acknowledged.Stops[last].Confirmed, "when all had confirmed")
	}

	return append(found, stillOn(h.Switches, h.Ended, "at the end")...)
}

func stillOn(switches []Switch, at time.Time, when string) (found violations) {
	on := switchedOn{}

	for _, s := range switches {
		if s.At.Before(at) {
			on.apply(s)
		}
	}

	for _, parts := range on {
		for _, start := range parts {
			found.add(start.Device, start.At, "%s switched %s on, and it was still on %s", start.Attempt, start.Part, when)
		}
	}

	return found
}

// checkPumpsFirst requires that no command of a stop closed a valve while its device's pump was on.
func checkPumpsFirst(h *History) []Violation {
	var found violations

	runs, on := h.runsByID(), switchedOn{}

	for _, s := range h.Switches {
		if start, pumping := on[s.Device][Pump]; pumping && s.Part != Pump && fromHold(runs[s.RunID]) && !h.overtaken(start) {
			found.add(s.Device, s.At, "%s of hold %d closed %s, with the pump on since %s", s.Attempt, runs[s.RunID].GetHoldId(), s.Part, start.Attempt)
		}

		on.apply(s)
	}

	return found
}

// overtaken reports whether a start reached its device after a command that was sent later. That can happen to one that
// a stop has given up waiting for, and the service cannot know of it until the device answers.
func (h *History) overtaken(start Switch) bool {
	place := slices.IndexFunc(h.Stored.Changes, func(change Change) bool { return change.sends() && change.Attempt == start.Attempt })

	return slices.ContainsFunc(h.Stored.Changes[place+1:], func(later Change) bool {
		return later.sends() && later.Device == start.Device && slices.ContainsFunc(h.Commands, func(command Command) bool {
			return command.Attempt == later.Attempt && command.At.Before(start.At)
		})
	})
}
