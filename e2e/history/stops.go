package history

import (
	"fmt"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Pump is the Part that PUMP_START and PUMP_STOP switch.
const Pump = "the pump"

// JobValve is opened by jobs, and closed only by stops. Each execution has a valve of its own, with a higher number.
const JobValve = 1

// Valve is the Part that VALVE_OPEN and VALVE_CLOSE switch.
func Valve(number int) string { return fmt.Sprint("valve ", number) }

// Stop is a hold, most often an emergency stop, as its operator saw it. Its reason is its request id.
type Stop struct {
	*automationv1.Hold

	// Devices are those that the operator meant it to cover.
	Devices []string
	// Answered is just after CreateHold returned. ReleaseAsked is just before the first call to release it, and Released
	// just after ReleaseHold returned. Confirmed is just after GetHold said that all had. Each is zero if it never happened.
	Answered, ReleaseAsked, Released, Confirmed time.Time
}

// inForce reports whether the operator could be sure that the stop covered the device at that moment.
func (s Stop) inForce(device string, at time.Time) bool {
	return at.After(s.Answered) && (s.ReleaseAsked.IsZero() || at.Before(s.ReleaseAsked)) && slices.Contains(s.Devices, device)
}

// Switch is a command that turned a part of its device on or off, or started again what was on.
type Switch struct {
	Attempt

	Device, Part string
	On           bool
	At           time.Time
}

// switchedOn has, for each device and part that is on, the Switch that last started it.
type switchedOn map[string]map[string]Switch

func (on switchedOn) apply(s Switch) {
	if on[s.Device] == nil {
		on[s.Device] = map[string]Switch{}
	}

	if delete(on[s.Device], s.Part); s.On {
		on[s.Device][s.Part] = s
	}
}

// SwitchedOffByStops counts the running pumps and the open valves that the commands of emergency stops switched off.
func (h *History) SwitchedOffByStops() (pumps, valves int) {
	runs := h.runsByID()

	for _, s := range h.Switches {
		switch {
		case !fromHold(runs[s.RunID]):
		case s.Part == Pump:
			pumps++
		default:
			valves++
		}
	}

	return pumps, valves
}

// runsByID has only the type and the hold of a run that was lost.
func (h *History) runsByID() map[int64]*automationv1.Run {
	runs := map[int64]*automationv1.Run{}
	for _, lost := range h.lostSends() {
		runs[lost.RunID] = &automationv1.Run{CommandType: lost.Type, HoldId: lost.HoldID}
	}

	for _, run := range h.Stored.Runs {
		runs[run.GetId()] = run
	}

	return runs
}

func isSafe(run *automationv1.Run) bool { return isSafeType(run.GetCommandType()) }

// isSafeType does not ask the service, which might be wrong about it.
func isSafeType(commandType string) bool {
	return commandType == "PUMP_STOP" || commandType == "VALVE_CLOSE"
}

// fromHold reports whether a run is a hold's command. An unsafe run names the hold that has stopped it.
func fromHold(run *automationv1.Run) bool { return run.GetHoldId() != 0 && isSafe(run) }
