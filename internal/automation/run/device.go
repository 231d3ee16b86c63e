package run

import "time"

// Device is what a transaction knows of one device's runs.
type Device struct {
	ID string
	// Runs are the one in flight, the new ones, and as much of the queue as the next rule could touch.
	Runs []*Run

	// freeSince is when the last thing in the way of its next command went away, if that is known.
	freeSince time.Time
}

// EndOverdue times out the attempt in flight, and expires waiting runs.
func (d *Device) EndOverdue(now time.Time) {
	d.freeSince = d.wokenAt()

	for _, r := range d.Runs {
		if r.InFlight() && !now.Before(r.AckDeadline()) {
			d.freeSince = r.AckDeadline()
			r.timeOut(now)
		}

		r.expire(now)
	}
}
