package column

import (
	"encoding/json"
	"time"
)

// Activity is something that a command has switched on, or may have.
type Activity struct {
	CommandType    string          `json:"command_type"`
	CommandPayload json.RawMessage `json:"command_payload"`
	RunID          int64           `json:"run_id"`
	StartedAt      time.Time       `json:"started_at"`
	// DueAt is when it was meant to start, if it had to wait for a place or a window.
	DueAt time.Time `json:"due_at,omitzero"`
	// EndsAt is nil if it lasts until it is stopped.
	EndsAt    *time.Time `json:"ends_at,omitempty"`
	Confirmed bool       `json:"confirmed,omitempty"`
	// Overlaps says that another run had switched the same thing on, so this run's failure does not end it.
	Overlaps bool `json:"overlaps,omitempty"`
}
