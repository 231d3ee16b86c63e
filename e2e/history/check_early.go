package history

import "time"

// Sighting is a run that the API has shown.
type Sighting struct {
	// Method showed it, just before At.
	Method, Device string
	Due, At        time.Time
}

// checkNotEarly requires that no device got a command, no caller saw a run, and no attempt is said to have been sent, before
// the run was due. A replica's clock may lag the database's but never leads it, so there is no tolerance.
func checkNotEarly(h *History) []Violation {
	var found violations

	for _, command := range h.Commands {
		if command.At.Before(command.Due) {
			found.add(command.Device, command.At, "%s came %s early", command.Attempt, command.Due.Sub(command.At))
		}
	}

	for _, seen := range h.Sightings {
		if seen.At.Before(seen.Due) {
			found.add(seen.Device, seen.At, "%s showed a run %s early", seen.Method, seen.Due.Sub(seen.At))
		}
	}

	for _, run := range h.Stored.Runs {
		if sent, was := firstSentAt(run); was && sent.Before(run.GetScheduledAt().AsTime()) {
			found.add(run.GetDeviceId(), sent, "run %d says that it was sent before it was due", run.GetId())
		}
	}

	return found
}
