package history

import (
	"slices"
	"time"
)

// checkOneInFlight requires that no device had two commands in flight, as the devices saw it and as the database did.
func checkOneInFlight(h *History) []Violation {
	return append(overlapsAtDevices(h), overlapsInDatabase(h)...)
}

// To a device, an attempt is in flight from its arrival until the device begins to answer or the attempt expires.
func overlapsAtDevices(h *History) (found violations) {
	answers := groupBy(h.Answers, func(answer Answer) Attempt { return answer.Attempt })

	overAt := func(command Command) time.Time {
		ends := []time.Time{command.ExpiresAt}
		for _, answer := range answers[command.Attempt] {
			ends = append(ends, answer.At)
		}

		return slices.MinFunc(ends, time.Time.Compare)
	}

	latest := map[string]Command{}

	for _, command := range h.Commands {
		// A copy of an attempt that is over may come at any time.
		if !command.At.Before(overAt(command)) {
			continue
		}

		if before := latest[command.Device]; before.Attempt != command.Attempt && command.At.Before(overAt(before)) {
			found.add(command.Device, command.At, "%s came while %s was neither answered nor expired", command.Attempt, before.Attempt)
		}

		latest[command.Device] = command
	}

	return found
}

func overlapsInDatabase(h *History) (found violations) {
	holders := map[string]int64{}

	for _, change := range h.Stored.Changes {
		switch holder, held := holders[change.Device]; {
		case change.sends() && held && holder != change.RunID:
			found.add(change.Device, change.At, "%s was sent while run %d held the device", change.Attempt, holder)
		case change.sends():
			holders[change.Device] = change.RunID
		case holder == change.RunID:
			delete(holders, change.Device)
		}
	}

	return found
}
