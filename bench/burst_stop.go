package main

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// stopOutcome is in seconds. All but the burst count from when the stop was asked for.
type stopOutcome struct{ burst, inForce, first, last float64 }

func emergencyStop(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)
	fmt.Printf("\nAn emergency stop of %d devices\n", devices)

	outcomes, err := outcomesInTurns[[]stopOutcome](r.runs,
		retryOnOverrun(r, func() (stopOutcome, error) { return stopAfterBurst(ctx, r, devices) }),
		retryOnOverrun(r, func() (stopOutcome, error) { return stopDuringBurst(ctx, r, devices) }))
	if err != nil {
		return err
	}

	inForce, first := func(o stopOutcome) float64 { return o.inForce }, func(o stopOutcome) float64 { return o.first }
	burst, last := column(outcomes[0], func(o stopOutcome) float64 { return o.burst }), column(outcomes[0], func(o stopOutcome) float64 { return o.last })

	burst.print("The burst that starts their pumps, seconds", 2, "")
	column(outcomes[0], inForce).printAtMost("Seconds until the stop is in force", 2, 1)
	column(outcomes[0], first).printAtMost("Seconds until a gateway has its first command", 2, 1)
	last.print("Seconds until it has the last", 2, "")
	last.over(burst).printAtMost("That over the burst", 2, 1.5)
	column(outcomes[1], inForce).printAtMost("Halfway through a burst, seconds until in force", 2, 1)
	column(outcomes[1], first).printAtMost("And until the first command", 2, 1)

	return nil
}

// stopAfterBurst stops pumps that have all acknowledged their start.
func stopAfterBurst(ctx context.Context, r *rig, devices int) (outcome stopOutcome, err error) {
	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return outcome, err
	}
	defer g.stop()

	starts, err := g.burst(ctx, g.answerAfterwards)
	if err != nil {
		return outcome, err
	}

	if err := g.database.rest(ctx); err != nil {
		return outcome, err
	}

	outcome, stops, hold, err := g.stopAll(ctx, devices+fleetHolds)
	if err != nil {
		return outcome, err
	}

	outcome.burst = starts.commandSeconds()

	if err := g.answer(ctx, stops); err != nil {
		return outcome, err
	}

	found, err := g.Automation.GetHold(ctx, &automationv1.GetHoldRequest{Id: hold})
	if err == nil && int(found.GetProgress().GetConfirmed()) != len(stops) {
		err = fmt.Errorf("of %d devices, the stop has reached: %v", devices, found.GetProgress())
	}

	return outcome, err
}

// stopDuringBurst stops a fleet of which half has been sent a start, and none has answered.
func stopDuringBurst(ctx context.Context, r *rig, devices int) (outcome stopOutcome, err error) {
	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return outcome, err
	}
	defer g.stop()

	if _, err := g.allDueSoon(ctx); err != nil {
		return outcome, err
	}

	if _, err := g.receive(ctx, devices/2); err != nil {
		return outcome, err
	}

	outcome, _, _, err = g.stopAll(ctx, devices+fleetHolds)

	return outcome, err
}

// stopAll creates the emergency stop, and waits until each device has been sent its command.
func (g *gateway) stopAll(ctx context.Context, devices int) (outcome stopOutcome, stops []*automationv1.Command, hold int64, err error) {
	asked := time.Now()

	created, err := g.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{
		All: true, Reason: "flood", Stop: true, CommandType: "PUMP_STOP", AckTimeout: durationpb.New(time.Hour),
	}})
	if err != nil {
		return outcome, nil, 0, err
	}

	outcome.inForce = time.Since(asked).Seconds()
	reached := make(map[string]bool, devices)

	for err == nil && len(stops) < devices {
		err = g.follow(ctx, 1, func(next arrival) {
			for _, command := range next.commands {
				if command.GetCommandType() != "PUMP_STOP" {
					continue
				}

				if outcome.last = next.at.Sub(asked).Seconds(); len(stops) == 0 {
					outcome.first = outcome.last
				}

				stops, reached[command.GetDeviceId()] = append(stops, command), true
			}
		})
	}

	if err == nil && len(reached) != devices {
		err = fmt.Errorf("%d stops reached %d of %d devices", len(stops), len(reached), devices)
	}

	return outcome, stops, created.GetHold().GetId(), err
}
