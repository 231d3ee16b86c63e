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
}
