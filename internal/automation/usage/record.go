// Package usage says what is kept of a run once the run is gone, and sums it.
//
// A run has at most one record, which is written with its result. Records may overlap, and the time that they share counts once.
package usage

import "time"

// Record is a start, or another command that has an output.
type Record struct {
	RunID       int64
	DeviceID    string
	CommandType string
	// Target tells one valve of a device from another.
	Target string
	// EndsAt takes no account of stops. It is StartedAt if nothing was switched on.
	StartedAt, EndsAt time.Time
	Confirmed         bool
	// Counted is false if the device refused it.
	Counted bool
	Outputs map[string]float64
}

// Stop ends, at At, the activities that had begun by SentAt.
type Stop struct {
	DeviceID string
	// Targets are by the command type of the start.
	Targets    map[string]string
	SentAt, At time.Time
	// Latest says that nothing has been sent to the device since, whatever the clock has done.
	Latest bool
}

// LateStart has turned out to have succeeded. If a stop had cut it short, the device may have carried out the stop first.
type LateStart struct {
	RunID int64
	// Duration is zero if it lasts until it is stopped.
	Duration time.Duration
}

// StopOutput counts for the activity that its stop has ended.
type StopOutput struct {
	RunID    int64
	DeviceID string
	Targets  map[string]string
	SentAt   time.Time
	Outputs  map[string]float64
}

// Changes are what a transaction has learnt.
type Changes struct {
	Records     []Record
	Stops       []Stop
	StopOutputs []StopOutput
	LateStarts  []LateStart
}
