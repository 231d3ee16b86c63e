package run

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

// Holds: every run that a hold covers ends as ON_HOLD, manual ones too, unless it is safe. An attempt in flight cannot
// be recalled, but it is not retried. A hold covers:
//
//   - all of a device that it names, or of every device if it has neither devices nor labels;
//   - a run, if each of its labels is on the run's device or on the run's job;
//   - the direct commands to a device that it touches, which is one that has such a job;
//   - all of a device that it touches, if it has a command or is an emergency stop.
//
// The last two would need all of a device's jobs for every run. So the device remembers, from when the hold reaches it.
//
// Holds are applied when a run is created, and when a hold reaches a device. Nothing unsafe is sent while a hold has
// devices to reach, so sending need not look. One with a start reaches its devices at that time, and covers nothing before.
//
// A run that waits for its job's window is spared by a hold that is over when the window opens. So holds are applied again
// when its job changes.

// Hold is a rain day or an emergency stop.
type Hold struct {
	ID int64
	// DeviceIDs are sorted.
	DeviceIDs []string
	Labels    map[string]string
	// Scope is the labels that a device must have to be covered at all.
	Scope             map[string]string
	Reason            string
	CreatedAt         time.Time
	Until, ReleasedAt *time.Time
	// StartsAt is nil for one that came into force when it was created.
	StartsAt *time.Time

	Stop           bool
	CommandType    string
	CommandPayload json.RawMessage
	AckTimeout     time.Duration
}

// Source is what a hold needs to know of a run's job.
type Source struct {
	Labels map[string]string
	// Direct says that the job is one-off: a caller's single command, or a workflow's step.
	Direct bool
}

// InForce reports whether the hold has started, and has neither been released nor run out.
func (h *Hold) InForce(now time.Time) bool {
	return h.startedBy(now) && h.ReleasedAt == nil && (h.Until == nil || now.Before(*h.Until))
}

// Upcoming reports whether the hold has yet to start, and has not been released.
func (h *Hold) Upcoming(now time.Time) bool {
	return !h.startedBy(now) && h.ReleasedAt == nil
}

// startedBy is never true of a hold that was released before its start.
func (h *Hold) startedBy(instant time.Time) bool {
	return h.StartsAt == nil || !instant.Before(*h.StartsAt) && h.end().After(*h.StartsAt)
}

// end is when the hold was released or runs out.
func (h *Hold) end() time.Time {
	return *earliest(earliest(h.Until, h.ReleasedAt), &endless)
}

// Longest returns the first of the holds in force that ends last, or nil.
func Longest(holds []*Hold, now time.Time) (longest *Hold) {
	for _, h := range holds {
		if h.InForce(now) && (longest == nil || h.end().After(longest.end())) {
			longest = h
		}
	}

	return longest
}

// Commands reports whether the hold sends anything.
func (h *Hold) Commands() bool {
	return h.Stop || h.CommandType != ""
}

// ApplyHolds stops a run if a hold covers it, and reports whether it did.
func (d *Device) ApplyHolds(r *Run, source Source, holds Holds, now time.Time) bool {
	// An occurrence from within a hold stays on hold, even if the leader comes to it only afterwards.
	applies := func(h *Hold) bool {
		return (h.InForce(now) || r.ID == 0 && r.Origin == Scheduled && d.heldAt(h, r.ScheduledAt, now)) && !h.spares(r, now)
	}

	covering := holds.Covering(d, source)
	first := slices.IndexFunc(covering, applies)

	return first >= 0 && covering[first].stop(r, now)
}

// Reach brings a device that the hold touches under it, and reports whether the device is new to its commands.
func (d *Device) Reach(h *Hold, holds Holds, now time.Time) (commanded bool) {
	if d.Retired || slices.Contains(d.HoldIDs, h.ID) || !h.Commands() && h.selects(d, nil) {
		return false
	}

	// One without commands cannot take over stopping a late start from the hold before it, so that is kept.
	var kept int64
	if !h.Commands() && len(d.HoldIDs) > 0 {
		kept = d.HoldIDs[len(d.HoldIDs)-1]
	}

	d.HoldIDs = slices.DeleteFunc(d.HoldIDs, func(id int64) bool { return id != kept && !holds.InForce(id, now) })
	d.HoldIDs, d.Changed = append(d.HoldIDs, h.ID), true

	return h.Commands()
}

// StopIfCovered is for the open runs of a device that the hold has just reached, which may be after its end.
func (h *Hold) StopIfCovered(d *Device, r *Run, source Source, types jobdef.CommandTypes, now time.Time) bool {
	inTime := h.InForce(now) || h.startedBy(now) && !r.CreatedAt.After(h.end())

	return inTime && h.covers(d, source) && !h.spares(r, now) && !h.sparesLeaderOf(d, r, types, now) && h.stop(r, now)
}

// spares is never true of an emergency stop that nobody has planned: whoever orders one wants nothing left waiting.
func (h *Hold) spares(r *Run, now time.Time) bool {
	emergency := h.Stop && h.StartsAt == nil && h.InForce(now)

	return !emergency && r.awaitsWindow(r.ScheduledAt) && h.EndedBy(*r.NextAttemptAt)
}

func (h *Hold) stop(r *Run, now time.Time) bool {
	if r.Safe || !r.stop(CodeOnHold, fmt.Sprintf("hold %d: %s", h.ID, h.Reason), now) {
		return false
	}

	r.HoldID = h.ID

	return true
}

func (h *Hold) covers(d *Device, source Source) bool {
	return h.selects(d, source.Labels) || (source.Direct || h.Commands()) && slices.Contains(d.HoldIDs, h.ID)
}

// selects reports whether the hold names the device, or has only labels that the device or a job has.
func (h *Hold) selects(d *Device, jobLabels map[string]string) bool {
	for key, value := range h.Scope {
		if !hasLabel(d.Labels, key, value) {
			return false
		}
	}

	return d.selectedBy(h.DeviceIDs, h.Labels, jobLabels)
}

// selectedBy reports whether the device is among the sorted ids, if there are any, and it or the job has each of the labels.
func (d *Device) selectedBy(ids []string, labels, jobLabels map[string]string) bool {
	if _, listed := slices.BinarySearch(ids, d.ID); !listed && len(ids) > 0 {
		return false
	}

	for key, value := range labels {
		if !hasLabel(d.Labels, key, value) && !hasLabel(jobLabels, key, value) {
			return false
		}
	}

	return true
}

func hasLabel(labels map[string]string, key, wanted string) bool {
	value, has := labels[key]

	return has && value == wanted
}
