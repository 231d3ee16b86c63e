package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	steps = 5

	// starters is how many callers start executions one by one.
	starters = 50
)

var (
	dbosConcurrencies   = []int{10, 25, 50, 100, 200}
	workerConcurrencies = []int{64, 256, 1000}
)

// sideBySide runs compare with both engines up, and then checks that both did all their work.
func sideBySide(ctx context.Context, r *rig, compare func(*dakikFlows, *dbosFlows) error) error {
	ours, err := startDakik(ctx, r)
	if err != nil {
		return err
	}
	defer ours.stop()

	theirs, err := startDBOS(ctx, r)
	if err != nil {
		return err
	}
	defer theirs.stop()

	if err := compare(ours, theirs); err != nil {
		return err
	}

	return errors.Join(ours.verify(ctx), theirs.verify(ctx))
}

// workflowThroughput times each run from its first start until its last result is on record.
func workflowThroughput(ctx context.Context, r *rig) error {
	count := r.size(5000)

	fmt.Printf("\nSteps per second, over %d workflows of %d no-op steps\n", count, steps)

	rate := func(run func() error) (float64, error) {
		began := time.Now()
		err := run()

		return float64(count*steps) / time.Since(began).Seconds(), err
	}

	return sideBySide(ctx, r, func(ours *dakikFlows, theirs *dbosFlows) error {
		dbos := func(concurrency int) (float64, error) {
			return rate(func() error { return repeat(ctx, count, concurrency, theirs.runOne) })
		}

		dakik := func(concurrency int, start func() error) (float64, error) {
			return ours.withWorker(ctx, concurrency, func(ctx context.Context) (float64, error) {
				return rate(func() error { return ours.finish(ctx, count, start) })
			})
		}

		batched := func() error { return ours.startBatches(ctx, noOp, count) }
		singly := func() error { return repeat(ctx, count, starters, ours.startOne) }

		atOnce, err := bestOf(dbosConcurrencies, dbos)
		if err != nil {
			return err
		}

		slots, err := bestOf(workerConcurrencies, func(slots int) (float64, error) { return dakik(slots, batched) })
		if err != nil {
			return err
		}

		results, err := inTurns(r.runs,
			func() (float64, error) { return dbos(atOnce) },
			func() (float64, error) { return dakik(slots, batched) },
			func() (float64, error) { return dakik(slots, singly) })
		if err != nil {
			return err
		}

		results[0].print(fmt.Sprintf("DBOS, %d at once", atOnce), 0, fmt.Sprint("the best of ", dbosConcurrencies))

		for index, start := range []string{"BatchStartExecutions", fmt.Sprintf("StartExecution from %d callers", starters)} {
			ratio := results[index+1].median() / results[0].median()

			results[index+1].print(fmt.Sprintf("Dakik, %d slots, %s", slots, start), 0,
				fmt.Sprintf("%.2f times DBOS; %s", ratio, verdict("at least 3", ratio >= 3)))
		}

		return nil
	})
}

// workflowLatency times one workflow at a time, from the call that starts it until its last result is on record.
func workflowLatency(ctx context.Context, r *rig) error {
	count := r.size(300)

	fmt.Printf("\nMilliseconds for one workflow of %d no-op steps alone, the median of %d in each run\n", steps, count)

	latency := func(run func() error) (float64, error) {
		return medianOf(count, func() (float64, error) {
			began := time.Now()
			err := run()

			return milliseconds(time.Since(began)), err
		})()
	}

	return sideBySide(ctx, r, func(ours *dakikFlows, theirs *dbosFlows) error {
		dbos := func() (float64, error) {
			return latency(func() error { return theirs.runOne(ctx) })
		}

		dakik := func(ctx context.Context) (float64, error) {
			return latency(func() error { return ours.finish(ctx, 1, func() error { return ours.startOne(ctx) }) })
		}

		results, err := inTurns(r.runs, dbos, func() (float64, error) { return ours.withWorker(ctx, 0, dakik) })
		if err != nil {
			return err
		}

		ratio := results[1].median() / results[0].median()

		results[0].print("DBOS", 2, "")
		results[1].print("Dakik", 2, fmt.Sprintf("%.2f times DBOS; %s", ratio, verdict("at most 3", ratio <= 3)))

		return nil
	})
}
