package column

import "time"

// Group is the devices that share the places of a limit.
type Group struct {
	LimitID int64 `json:"limit_id"`
	// Key is a value of the limit's label, or a device. It is empty if the limit has one group.
	Key string `json:"key,omitempty"`
}

// LimitWait is a run's wait for a place.
type LimitWait struct {
	// Turn stands for its scheduled_at in a line. It is earlier if its job's last runs were lost waiting.
	Turn time.Time `json:"turn"`
	// Since is zero once it has stopped waiting.
	Since time.Time `json:"since,omitzero"`
	// LatenessLeft is what it had left by then of its type's lateness, if that binds it.
	LatenessLeft *time.Duration `json:"lateness_left_ns,omitempty"`

	// Group is the one that it waits for, and Kept are those in which it keeps its turn meanwhile.
	Group Group   `json:"group,omitzero"`
	Kept  []Group `json:"kept,omitempty"`
	// Follows says that it stands in no line, but waits for another start of its device or, if Until is set, for
	// the end of an activity that it would cut short.
	Follows bool      `json:"follows,omitempty"`
	Until   time.Time `json:"until,omitzero"`
	// HasPlace says that its device has the place in Group already.
	HasPlace bool `json:"has_place,omitempty"`
	// TurnedAway says that it has lost a turn in one group for want of a place in another.
	TurnedAway bool `json:"turned_away,omitempty"`
}
