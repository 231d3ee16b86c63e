package column

import "time"

// Group is the devices that share the places of a limit.
type Group struct {
	LimitID int64 `json:"limit_id"`
	// Key is a value of the limit's label, or a device. It is empty if the limit has one group.
	Key string `json:"key,omitempty"`
}

// LimitWait is a start's wait for a place, or for another start of its device. It stays when that is over, with no Since.
type LimitWait struct {
	// Turn stands for its scheduled_at in a line. It is earlier if its job's last runs were lost waiting.
	Turn time.Time `json:"turn"`
	// Since is when it began to wait, or lost its turn.
	Since time.Time `json:"since,omitzero"`
	// LatenessLeft is what it has left of its type's lateness, while that stands still.
	LatenessLeft *time.Duration `json:"lateness_left_ns,omitempty"`

	// Group is the one that it waits for, and Kept are those in which it keeps its turn meanwhile.
	Group Group   `json:"group,omitzero"`
	Kept  []Group `json:"kept,omitempty"`
	// Aside is set if it stands in no line.
	Aside Aside `json:"aside,omitempty"`
	// AdmittedAt is since when it has had its turn, and has waited only for its device or a broker.
	AdmittedAt time.Time `json:"admitted_at,omitzero"`

	// HasPlace says that its device has the place in Group already.
	HasPlace bool `json:"has_place,omitempty"`
	// TurnedAway says that it has lost a turn in one group for want of a place in another.
	TurnedAway bool `json:"turned_away,omitempty"`
	// Postponed says that its next_attempt_at is not its window's opening.
	Postponed bool `json:"postponed,omitempty"`
	// ValveTime is for how long the valves of a pump were to be open for it, as far as they have fallen due.
	ValveTime time.Duration `json:"valve_time_ns,omitempty"`
}

// Aside is what a run waits for before it can stand in a line.
type Aside string

// The reasons to stand aside.
const (
	ForOtherStart Aside = "start"
	ForDevice     Aside = "device"
)
