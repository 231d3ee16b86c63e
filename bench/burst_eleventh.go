package main

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
)

const earlierBursts = 10

// eleventhBurst keeps one database for each contender, so that a second run is the twelfth burst, and so on.
//
// Each plays one real burst, whose finished rows are then copied nine times. River's counterpart of the answers is
// recording each job as completed, which it does while it works the others.
// Both databases rest after each measured burst, as they would until the next morning.
func eleventhBurst(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	fmt.Printf("\n%d jobs due at one instant, after %d finished runs, and answered as they arrive\n", devices, earlierBursts*devices)

	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return err
	}
	defer g.stop()

	queue, err := r.newRiver(ctx, devices)
	if err != nil {
		return err
	}
	defer queue.database.drop()

	if _, err := queue.burst(ctx); err != nil {
		return err
	}

	var aging errgroup.Group

	aging.Go(func() error { return g.age(ctx) })
	aging.Go(func() error { return queue.age(ctx) })

	if err := aging.Wait(); err != nil {
		return err
	}

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs,
		retryOnOverrun(r, func() (burstOutcome, error) { return queue.laterBurst(ctx) }),
		retryOnOverrun(r, func() (burstOutcome, error) { return g.laterBurst(ctx) }))
	if err != nil {
		return err
	}

	printAgainstRiver(outcomes[1], outcomes[0], harderBurstTarget)
	printCosts(outcomes[1], "Seconds until the last result is on record")

	return nil
}

func (g *gateway) age(ctx context.Context) error {
	if err := g.burstNow(ctx); err != nil {
		return err
	}

	g.finished.Store(g.finished.Load() * earlierBursts)

	return errors.Join(g.database.copyRuns(ctx, earlierBursts-1), g.database.copyUsage(ctx, earlierBursts-1), g.database.rest(ctx))
}

func (g *gateway) laterBurst(ctx context.Context) (burstOutcome, error) {
	outcome, err := g.burst(ctx, g.answerAsTheyArrive)
	if err != nil {
		return outcome, err
	}

	return outcome, errors.Join(g.verify(ctx, 0), g.database.rest(ctx))
}

func (q *riverQueue) age(ctx context.Context) error {
	q.bursts = earlierBursts

	return errors.Join(q.database.copyRiverJobs(ctx, earlierBursts-1), q.database.rest(ctx))
}

func (q *riverQueue) laterBurst(ctx context.Context) (burstOutcome, error) {
	if err := q.insert(ctx); err != nil {
		return burstOutcome{}, err
	}

	outcome, err := q.burst(ctx)
	if err != nil {
		return outcome, err
	}

	return outcome, q.database.rest(ctx)
}
