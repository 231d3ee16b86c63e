// Package pace says when a receiver gets its next message, so that news is prompt and an outage is a few messages.
package pace

import (
	"maps"
	"slices"
	"time"
)

const (
	// gather lets what happens together go in one message.
	gather = 3 * time.Second
	// gap is the least time between two messages.
	gap = 15 * time.Second
	// minorDelay is how long after any message a minor update goes, unless another takes it along.
	minorDelay = 5 * time.Minute
	// Quiet is how long it takes for an alert, or one of its devices, to be news again.
	Quiet = 30 * time.Minute
)

// All devices share an alert, so one that joins it is as much news as its opening, until there are so many that it is an outage.
var (
	// newDeviceDelays are how long an update with a new device waits after the last one, by how many devices those have added.
	newDeviceDelays = []time.Duration{0, 0, 0, 0, 0, 0, time.Minute, time.Minute, 2 * time.Minute, 2 * time.Minute, 5 * time.Minute}
	// updateDelays are the same for the other updates, by how many have gone.
	updateDelays = []time.Duration{0, 0, time.Minute, 5 * time.Minute, 15 * time.Minute}
)

// Change is what a message says of one alert.
type Change struct {
	AlertID int64
	// Update says that the alert has neither opened nor resolved.
	Update bool
	// Minor says that it is an update which asks nothing of its reader.
	Minor bool
	// Added counts the items that it adds, and Devices are those of the newest few.
	Added   int
	Devices []string
}

// History is what one receiver was told lately. The zero value is nothing.
type History struct {
	// Last is when it accepted its last message.
	Last    time.Time
	streaks map[topic]streak
	// named is when each device was last added to an alert.
	named map[mention]time.Time
}

// topic is the updates of one alert that bring a new device, or else its others.
type topic struct {
	alertID   int64
	newDevice bool
}

type streak struct {
	at    time.Time
	count int
}

type mention struct {
	alertID int64
	device  string
}

// Earliest is when an opening or a resolution goes that was noticed at that time. Nothing goes sooner.
func (h *History) Earliest(noticed time.Time) time.Time {
	return later(noticed.Add(gather), h.Last.Add(gap))
}

// Due is when a message with those changes goes: as soon as any of them would alone. There must be at least one.
func (h *History) Due(changes []Change, noticed time.Time) (due time.Time) {
	for i, change := range changes {
		own := h.Earliest(noticed)
		if change.Update {
			own = later(own, h.nextUpdate(h.topicOf(change)))
		}

		if change.Minor {
			own = later(own, h.Last.Add(minorDelay))
		}

		if i == 0 || own.Before(due) {
			due = own
		}
	}

	return due
}

func (h *History) topicOf(change Change) topic {
	return topic{alertID: change.AlertID, newDevice: slices.ContainsFunc(change.Devices, func(device string) bool {
		return h.named[mention{change.AlertID, device}].IsZero()
	})}
}

func (h *History) nextUpdate(about topic) time.Time {
	before, delays := h.streaks[about], updateDelays
	if about.newDevice {
		delays = newDeviceDelays
	}

	return before.at.Add(delays[min(before.count, len(delays)-1)])
}

// Record notes a message that the receiver has accepted.
func (h *History) Record(changes []Change, at time.Time) {
	if h.streaks == nil {
		h.streaks, h.named = map[topic]streak{}, map[mention]time.Time{}
	}

	h.Last = at
	maps.DeleteFunc(h.streaks, func(_ topic, before streak) bool { return at.Sub(before.at) >= Quiet })
	maps.DeleteFunc(h.named, func(_ mention, before time.Time) bool { return at.Sub(before) >= Quiet })

	for _, change := range changes {
		about, count := h.topicOf(change), 1
		if about.newDevice {
			count = change.Added
		}

		if change.Update {
			h.streaks[about] = streak{at: at, count: h.streaks[about].count + count}
		}

		for _, device := range change.Devices {
			h.named[mention{change.AlertID, device}] = at
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}

	return b
}
