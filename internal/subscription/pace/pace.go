// Package pace says when a receiver gets its next message, so that news is prompt and an outage is a few messages.
package pace

import (
	"maps"
	"time"
)

const (
	// gather lets what happens together go in one message.
	gather = 3 * time.Second
	// gap is the least time between two messages.
	gap = 15 * time.Second
	// Quiet is how long after its last message an alert starts afresh.
	Quiet = 30 * time.Minute
)

// updateDelays are how long an update waits after the last message about its alert, by how many updates have gone in a row.
var updateDelays = []time.Duration{0, 0, time.Minute, 5 * time.Minute, 15 * time.Minute}

// Change is what a message says of one alert.
type Change struct {
	AlertID int64
	// Update says that the alert has neither opened nor resolved.
	Update bool
}

// History is what one receiver was told lately. The zero value is nothing.
type History struct {
	// Last is when it accepted its last message.
	Last   time.Time
	alerts map[int64]told
}

type told struct {
	at      time.Time
	updates int
}

// Earliest is when an opening or a resolution goes that was noticed at that time. Nothing goes sooner.
func (h *History) Earliest(noticed time.Time) time.Time {
	return later(noticed.Add(gather), h.Last.Add(gap))
}

// Due is when a message with those changes goes: as soon as any of them would alone. There must be at least one.
func (h *History) Due(changes []Change, noticed time.Time) (due time.Time) {
	for i, change := range changes {
		own := h.Earliest(noticed)
		if before := h.alerts[change.AlertID]; change.Update {
			own = later(own, before.at.Add(updateDelays[min(before.updates, len(updateDelays)-1)]))
		}

		if i == 0 || own.Before(due) {
			due = own
		}
	}

	return due
}

// Record notes a message that the receiver has accepted.
func (h *History) Record(changes []Change, at time.Time) {
	if h.alerts == nil {
		h.alerts = map[int64]told{}
	}

	h.Last = at
	maps.DeleteFunc(h.alerts, func(_ int64, before told) bool { return at.Sub(before.at) >= Quiet })

	for _, change := range changes {
		now := told{at: at}
		if change.Update {
			now.updates = h.alerts[change.AlertID].updates + 1
		}

		h.alerts[change.AlertID] = now
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}

	return b
}
