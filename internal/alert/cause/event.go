package cause

// The types of an alert's events.
const (
	EventOpened   = "alert.opened.v1"
	EventUpdated  = "alert.updated.v1"
	EventResolved = "alert.resolved.v1"
)
