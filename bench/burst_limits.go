package main

import (
	"context"
	"errors"
	"fmt"
)

// burstAmongLimits shows what limits on other devices, with runs waiting for them, cost a burst.
func burstAmongLimits(ctx context.Context, r *rig) error {
	devices, others := r.size(burstSize), r.size(10_000)
	fmt.Printf("\nA burst of %d under no limit, beside %d other devices with limits and without\n", devices, others)

	original, err := r.wellFleet(ctx, devices, func(s *server) error {
		return s.addDevices(ctx, "south", devices, others)
	})
	if err != nil {
		return err
	}
	defer original.drop()

	contender := func(limited bool) func() (burstOutcome, error) {
		return retryOnOverrun(r, func() (outcome burstOutcome, err error) {
			g, err := r.startGatewayOn(ctx, original, devices)
			if err != nil {
				return outcome, err
			}
			defer g.stop()

			waiting, err := g.startOthers(ctx, others, limited)
			if err != nil {
				return outcome, err
			}

			if outcome, err = g.burst(ctx, g.answerAfterwards); err != nil {
				return outcome, err
			}

			return outcome, g.verify(ctx, waiting)
		})
	}

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs, contender(false), contender(true))
	if err != nil {
		return err
	}

	alone, among := column(outcomes[0], burstOutcome.commandSeconds), column(outcomes[1], burstOutcome.commandSeconds)

	alone.print("Seconds with no limits", 2, "")
	among.print("Seconds with them", 2, "")
	among.over(alone).printAtMost("With over without", 2, 1.05)
	column(outcomes[1], burstOutcome.resultSeconds).over(column(outcomes[0], burstOutcome.resultSeconds)).print("The same for taking in the results", 2, "")

	return nil
}

// startOthers makes the jobs of the south farm due, answers those that start, and returns how many wait.
func (g *gateway) startOthers(ctx context.Context, others int, limited bool) (waiting int, err error) {
	if limited {
		waiting = others / devicesPerWell * (devicesPerWell - placesPerWell)

		if err := g.createLimits(ctx, wellLimit("south"), zoneLimit("south")); err != nil {
			return 0, err
		}
	}

	instant := nextSecond()

	if err := g.database.moveJobs(ctx, g.devices+1, g.devices+others, instant); err != nil {
		return 0, err
	}

	if _, err := g.answerBurst(ctx, others-waiting, instant); err != nil {
		return 0, err
	}

	return waiting, errors.Join(g.database.awaitWaiters(ctx, waiting), g.database.awaitJobsAdvanced(ctx), g.database.rest(ctx))
}
