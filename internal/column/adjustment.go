package column

import "time"

// Adjustment says how the duration of a run's command differs from its job's.
type Adjustment struct {
	Planned  time.Duration `json:"planned_ns"`
	Adjusted time.Duration `json:"adjusted_ns"`
	Percent  int32         `json:"percent"`
}
