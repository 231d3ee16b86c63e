package history

import (
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// checkHeld requires that no unsafe attempt was sent to a covered device between CreateHold's answer and the request to
// release. It goes by the commit: an attempt that left earlier may arrive later, and checkLeader sees to it that the
// devices got nothing else.
func checkHeld(h *History) []Violation {
	var found violations

	stored := groupBy(h.Stored.Holds, (*automationv1.Hold).GetId)

	for _, change := range list.Filter(h.committed(), Change.sendsUnsafe) {
		for _, stop := range h.Acknowledged.Stops {
			// From then on, checkHeldAfterLoss takes over.
			lost := stored[stop.GetId()] == nil && h.lossBetween(h.Acknowledged.Calls[stop.Hold].Asked, change.At)

			if stop.inForce(change.Device, change.At) && !lost {
				found.add(change.Device, change.At, "%s, a %s, was sent under hold %d", change.Attempt, change.Type, stop.GetId())
			}
		}
	}

	return append(found, heldInBursts(h)...)
}

// heldInBursts goes by what the devices got of the occurrences that had been prepared.
func heldInBursts(h *History) (found violations) {
	for _, command := range list.Filter(h.Commands, h.wasPrepared) {
		for _, stop := range h.Acknowledged.Stops {
			// A replica whose clock lags dates the release that much earlier.
			if stop.inForce(command.Device, command.Due) && stop.inForce(command.Device, command.Due.Add(clockLag)) && !h.lostWrite(stop.Hold) {
				found.add(command.Device, command.At, "%s, a %s, came although it fell due under hold %d", command.Attempt, command.Type, stop.GetId())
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
		found = stillOn(h, h.Acknowledged.Stops[last].Confirmed, "when all had confirmed")
	}

	return append(found, stillOn(h, h.Ended, "at the end")...)
}

func stillOn(h *History, at time.Time, when string) (found violations) {
	on, unknowable := switchedOn{}, h.unknowable()

	for _, s := range h.Switches {
		if s.At.Before(at) {
			on.apply(s)
		}
	}

	for _, parts := range on {
		for _, start := range parts {
			if !unknowable(start, at) {
				found.add(start.Device, start.At, "%s switched %s on, and it was still on %s", start.Attempt, start.Part, when)
			}
		}
	}

	return found
}

// checkPumpsFirst requires that no command of a stop closed a valve while its device's pump was on.
func checkPumpsFirst(h *History) []Violation {
	var found violations

	runs, on, unknowable := h.runsByID(), switchedOn{}, h.unknowable()

	for _, s := range h.Switches {
		start, pumping := on[s.Device][Pump]
		if pumping && s.Part != Pump && fromHold(runs[s.RunID]) && !h.overtaken(start) && !unknowable(start, s.At) {
			found.add(s.Device, s.At, "%s of hold %d closed %s, with the pump on since %s", s.Attempt, runs[s.RunID].GetHoldId(), s.Part, start.Attempt)
		}

		on.apply(s)
	}

	return found
}

// unknowable returns whether a loss has, by some instant, kept the service from knowing that a start was carried out. A
// write-off must assume the starts of open runs and of schedules, but it cannot wait for one that is still on its way.
func (h *History) unknowable() func(Switch, time.Time) bool {
	lost, stored := h.lostSends(), groupBy(h.Stored.Runs, (*automationv1.Run).GetId)

	return func(start Switch, at time.Time) bool {
		send, isLost := lost[start.Attempt]

		return isLost && h.lossBetween(send.At, at) && (!send.Scheduled && stored[start.RunID] == nil || h.overtaken(start))
	}
}

// overtaken reports whether a start reached its device after a command that was sent later. That can happen to one that
// a stop has given up waiting for, and the service cannot know of it until the device answers.
func (h *History) overtaken(start Switch) bool {
	committed := h.committed()
	place := slices.IndexFunc(committed, func(change Change) bool { return change.sends() && change.Attempt == start.Attempt })

	return slices.ContainsFunc(committed[place+1:], func(later Change) bool {
		return later.sends() && later.Device == start.Device && slices.ContainsFunc(h.Commands, func(command Command) bool {
			return command.Attempt == later.Attempt && command.At.Before(start.At)
		})
	})
}
