package main

import (
	"context"
	"fmt"
	"time"
)

// baselineSlots is the worker's concurrency for both binaries.
const baselineSlots = 256

// baselineMeasures show whether a change has cost speed: the two binaries take turns at the same work.
var baselineMeasures = []measure{
	{"burst", burst},
	{"storm", stormAgainstBaseline},
	{"workflow-throughput", workflowsAgainstBaseline},
}

func workflowsAgainstBaseline(ctx context.Context, r *rig) error {
	executions := r.size(5000)

	flows, err := inTurnsWithBaseline(r, func() (workflowOutcome, error) { return timeWorkflows(ctx, r, executions) })
	if err != nil {
		return err
	}

	printOverBaseline(fmt.Sprintf("%d workflows, started in batches", executions), flows, func(o workflowOutcome) float64 { return o.batched })
	printOverBaseline("The same, started one by one", flows, func(o workflowOutcome) float64 { return o.singly })
	printOverBaseline("One workflow alone", flows, func(o workflowOutcome) float64 { return o.alone })

	return nil
}

// inTurnsWithBaseline returns the baseline's runs, and then those of the binary that is measured. The baseline goes first,
// and so makes the fleet's database, which the newer binary can migrate.
func inTurnsWithBaseline[Run any](r *rig, run func() (Run, error)) ([][]Run, error) {
	return outcomesInTurns[[]Run](r.runs, withBaseline(r, run), run)
}

// withBaseline has run start the baseline in place of the binary that is measured.
func withBaseline[Run any](r *rig, run func() (Run, error)) func() (Run, error) {
	return func() (Run, error) {
		measured := r.binary
		defer func() { r.binary = measured }()

		r.binary = r.baseline

		return run()
	}
}

func printOverBaseline[Run any](label string, runs [][]Run, seconds func(Run) float64) {
	before, after := column(runs[0], seconds), column(runs[1], seconds)

	after.over(before).print(label, 2, fmt.Sprintf("%.3g s against %.3g s", after.median(), before.median()))
}

// workflowOutcome is in seconds.
type workflowOutcome struct{ batched, singly, alone float64 }

func timeWorkflows(ctx context.Context, r *rig, count int) (outcome workflowOutcome, err error) {
	d, err := startDakik(ctx, r)
	if err != nil {
		return outcome, err
	}
	defer d.stop()

	_, err = d.withWorker(ctx, baselineSlots, func(ctx context.Context) (_ float64, err error) {
		timed := func(count int, start func() error) (float64, error) {
			began := time.Now()
			err := d.finish(ctx, noOpFlow, count, start)

			return time.Since(began).Seconds(), err
		}

		// The first round fills pools and caches, and the second replaces its figure.
		for range 2 {
			if outcome.batched, err = timed(count, func() error { return d.startBatches(ctx, starts{workflow: noOpFlow}, count) }); err != nil {
				return 0, err
			}
		}

		if outcome.singly, err = timed(count, func() error { return repeat(ctx, count, starters, d.startOne) }); err != nil {
			return 0, err
		}

		outcome.alone, err = medianOf(r.size(100), func() (float64, error) { return timed(1, func() error { return d.startOne(ctx) }) })()

		return 0, err
	})
	if err != nil {
		return outcome, err
	}

	return outcome, d.verify(ctx)
}
