//go:build e2e

package e2e

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/e2e/history"
)

// order is a command as a device reads it, from a gateway or from the broker.
type order struct {
	history.Command

	key   string
	valve int
}

// controller is a device's pump and valves, and its memory of keys. Only a limited pump goes off by itself, since
// every other duration is longer than a trial.
type controller struct {
	on        map[string]bool
	succeeded map[string]bool
	// refused has, by key, the highest attempt that has failed.
	refused map[string]int32
}

func newControllers(devices []string) map[string]*controller {
	controllers := map[string]*controller{}
	for _, device := range devices {
		controllers[device] = &controller{on: map[string]bool{}, succeeded: map[string]bool{}, refused: map[string]int32{}}
	}

	return controllers
}

// carryOut acts once for each key, and after a failure only for a higher attempt. It fails one attempt in seven, and
// answers each copy of an attempt alike.
func (c *controller) carryOut(h *history.History, o order) (succeeded bool) {
	switch {
	case o.Number <= c.refused[o.key]:
		return false
	case c.succeeded[o.key]:
		return true
	case (o.RunID+int64(o.Number))%7 == 0:
		c.refused[o.key] = o.Number

		return false
	}

	c.succeeded[o.key] = true

	if slices.Contains(limitedPumps, o.Device) {
		runLimitedPump(h, o)

		return true
	}

	switch o.Type {
	case "PUMP_START", "PUMP_STOP":
		c.turn(h, o, history.Pump, o.Type == "PUMP_START")
	case "VALVE_OPEN", "VALVE_CLOSE":
		c.turn(h, o, history.Valve(o.valve), o.Type == "VALVE_OPEN")
	}

	return true
}

func (c *controller) turn(h *history.History, o order, part string, on bool) {
	if on || c.on[part] {
		h.Switches = append(h.Switches, history.Switch{Attempt: o.Attempt, Device: o.Device, Part: part, On: on, At: o.At})
	}

	c.on[part] = on
}

// wateringSeconds is the duration of every start of an unlimited device.
const wateringSeconds = int(24 * time.Hour / time.Second)
