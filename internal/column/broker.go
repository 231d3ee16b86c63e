package column

import "time"

// Link is how one direction of the traffic with a broker fares. Its zero value says that no leader has tried it.
type Link struct {
	// Since is when it began to work, or to fail.
	Since time.Time `json:"since"`
	// Error is empty while it works.
	Error string `json:"error,omitempty"`
}
