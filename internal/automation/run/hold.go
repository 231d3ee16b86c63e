package run

import (
	"fmt"
	"slices"
	"time"
)

// Holds: every run that a hold covers ends as ON_HOLD, manual ones too, unless its command type is safe. An attempt in
// flight cannot be recalled, but it is not retried.
//
// Holds are applied when a run is created, when a hold is created, and when a job or a command type changes. So no
// waiting run is ever covered, and sending need not look.

// Hold is a rain day or an emergency stop. With neither devices nor labels it covers everything.
type Hold struct {
	ID int64
	// DeviceIDs are sorted.
	DeviceIDs         []string
	Labels            map[string]string
	Reason            string
	Until, ReleasedAt *time.Time
}

// InForce reports whether the hold has neither been released nor run out.
func (h *Hold) InForce(now time.Time) bool {
	return h.ReleasedAt == nil && (h.Until == nil || now.Before(*h.Until))
}

// ApplyHolds stops a run of a job with those labels if a hold covers it, and reports whether it did.
func (rules Rules) ApplyHolds(r *Run, labels map[string]string, now time.Time) bool {
	for _, h := range rules.Holds {
		if (h.InForce(now) || h.endedAfter(r)) && h.covers(r.DeviceID, labels) && !rules.Types.Safe(r.CommandType) {
			return r.stop(CodeOnHold, fmt.Sprintf("hold %d: %s", h.ID, h.Reason), now)
		}
	}

	return false
}

// endedAfter keeps an occurrence from before the hold's end on hold, even if the leader comes to it only afterwards.
func (h *Hold) endedAfter(r *Run) bool {
	end := earliest(h.Until, h.ReleasedAt)

	return r.ID == 0 && r.Origin == Scheduled && end != nil && r.ScheduledAt.Before(*end)
}

func (h *Hold) covers(deviceID string, labels map[string]string) bool {
	if _, listed := slices.BinarySearch(h.DeviceIDs, deviceID); !listed && len(h.DeviceIDs) > 0 {
		return false
	}

	for key, wanted := range h.Labels {
		if value, ok := labels[key]; !ok || value != wanted {
			return false
		}
	}

	return true
}
