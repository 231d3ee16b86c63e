package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const earlierBursts = 10

// eleventhBurst keeps one database for each contender, so that a second run is the twelfth burst, and so on.
//
// Dakik really plays ten answered bursts first, on the same jobs and the same server. River works one, and its
// completed jobs are copied nine times, which leaves it as many finished rows and less wear on its indexes. Its
// counterpart of the answers is recording each job as completed, which it does while it works the others.
// Both databases rest after each measured burst, as they would until the next morning.
func eleventhBurst(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	fmt.Printf("\n%d jobs due at one instant, after %d finished runs, and answered as they arrive\n", devices, earlierBursts*devices)

	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return err
	}
	defer g.stop()

	if err := g.age(ctx); err != nil {
		return err
	}

	queue, err := r.newRiver(ctx, devices)
	if err != nil {
		return err
	}
	defer queue.database.drop()

	if err := queue.age(ctx); err != nil {
		return err
	}

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs,
		retryOnOverrun(r, func() (burstOutcome, error) { return queue.laterBurst(ctx) }),
		retryOnOverrun(r, func() (burstOutcome, error) { return g.laterBurst(ctx) }))
	if err != nil {
		return err
	}

	printAgainstRiver(outcomes[1], outcomes[0], 0.6)
	column(outcomes[1], burstOutcome.resultSeconds).print("Dakik, seconds until the last result is on record", 2, "")
	column(outcomes[1], burstOutcome.peakMegabytes).printUnder("The server's peak memory, MB", 0, memoryMegabytes)

	return nil
}

func (g *gateway) age(ctx context.Context) error {
	for done := range earlierBursts {
		if err := g.burstNow(ctx); err != nil {
			return err
		}

		g.database.rig.logf("Dakik has played %d of the earlier bursts", done+1)
	}

	return g.database.rest(ctx)
}

func (g *gateway) laterBurst(ctx context.Context) (outcome burstOutcome, err error) {
	instant, err := g.allDueSoon(ctx)
	if err != nil {
		return outcome, err
	}

	last, err := g.answerBurst(ctx, g.devices, instant)
	if err != nil {
		return outcome, err
	}

	outcome.commands, outcome.results = last.Sub(instant).Seconds(), time.Since(instant).Seconds()

	g.database.rig.logf("Dakik took %.2f s for the commands, and %.2f s with the results", outcome.commands, outcome.results)

	if outcome.memory, err = g.peakMemory(); err != nil {
		return outcome, err
	}

	return outcome, errors.Join(g.verify(ctx, 0), g.database.rest(ctx))
}

func (q *riverQueue) age(ctx context.Context) error {
	if _, err := q.burst(ctx); err != nil {
		return err
	}

	q.bursts = earlierBursts

	return errors.Join(q.database.copyRiverJobs(ctx, earlierBursts-1), q.database.rest(ctx))
}

func (q *riverQueue) laterBurst(ctx context.Context) (burstOutcome, error) {
	seconds, err := q.burst(ctx)
	if err != nil {
		return burstOutcome{}, err
	}

	return burstOutcome{commands: seconds}, q.database.rest(ctx)
}
