package main

import (
	"fmt"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// arrival is some commands, and when the first and the last of them came.
type arrival struct {
	commands  []*automationv1.Command
	first, at time.Time
}

func arrivedAt(at time.Time, commands ...*automationv1.Command) arrival {
	return arrival{commands: commands, first: at, at: at}
}

func (a *arrival) add(next arrival) {
	if a.first.IsZero() {
		a.first = next.first
	}

	a.commands, a.at = append(a.commands, next.commands...), next.at
}

// asBurst times the commands from the instant. It fails if any came early, or unless that many devices each got one.
func (a *arrival) asBurst(devices int, instant time.Time) (burstOutcome, error) {
	if a.first.Before(instant) {
		return burstOutcome{}, fmt.Errorf("a command came %s before it was due", instant.Sub(a.first))
	}

	return burstOutcome{first: a.first.Sub(instant), last: a.at.Sub(instant)}, verifyOneEach(a.commands, devices, instant)
}

// verifyOneEach fails unless that many devices each got one command, which is the first attempt for the instant.
func verifyOneEach(commands []*automationv1.Command, devices int, instant time.Time) error {
	reached := make(map[string]bool, devices)

	for _, command := range commands {
		if command.GetAttempt() != 1 || !command.GetScheduledAt().AsTime().Equal(instant) {
			return fmt.Errorf("attempt %d of %s does not belong to the burst", command.GetAttempt(), command.GetIdempotencyKey())
		}

		reached[command.GetDeviceId()] = true
	}

	if len(commands) != devices || len(reached) != devices {
		return fmt.Errorf("%d commands reached %d of %d devices", len(commands), len(reached), devices)
	}

	return nil
}
