package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// batchSamples is few, since each waits for a whole second.
const batchSamples = 3

// fullTables compares two servers that began alike. The tables of one are analysed while they are all but empty, and
// then filled while it runs with autovacuum off, so that its cached plans are as stale as the statistics.
func fullTables(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	fmt.Printf("\nOne dispatch with %d jobs, %[1]d finished runs and %d runs behind busy devices, in milliseconds\n",
		devices*rowsPerDevice, devices)

	full, err := r.startGateway(ctx, fewDevices)
	if err != nil {
		return err
	}
	defer full.stop()

	open, err := full.fill(ctx, devices)
	if err != nil {
		return err
	}

	if err := compareWithEmpty(ctx, r, full, "stale statistics"); err != nil {
		return err
	}

	if err := errors.Join(full.setAutovacuum(ctx, true), full.database.rest(ctx)); err != nil {
		return err
	}

	if err := compareWithEmpty(ctx, r, full, "fresh statistics"); err != nil {
		return err
	}

	if err := full.verify(ctx, open); err != nil {
		return err
	}

	return printIdleCost(ctx, r, full.server)
}

func compareWithEmpty(ctx context.Context, r *rig, full *gateway, statistics string) error {
	empty, err := r.startGateway(ctx, fewDevices)
	if err != nil {
		return err
	}
	defer empty.stop()

	if err := errors.Join(empty.warmUp(ctx), empty.database.rest(ctx)); err != nil {
		return err
	}

	dispatches := []struct {
		label   string
		samples int
		time    func(*gateway) (float64, error)
	}{
		{"One trigger", r.size(100), func(g *gateway) (float64, error) { return g.timeTrigger(ctx) }},
		{fmt.Sprint(fewDevices, " due"), batchSamples, func(g *gateway) (float64, error) { return g.timeDueBatch(ctx, r) }},
	}

	r.logf("measuring with %s", statistics)

	for _, dispatch := range dispatches {
		var onEmpty, onFull figures

		for range r.runs {
			samples, err := inTurns(dispatch.samples,
				retryOnOverrun(r, func() (float64, error) { return dispatch.time(empty) }),
				retryOnOverrun(r, func() (float64, error) { return dispatch.time(full) }))
			if err != nil {
				return err
			}

			onEmpty, onFull = append(onEmpty, samples[0].median()), append(onFull, samples[1].median())
		}

		onEmpty.print(dispatch.label+", empty tables", 1, "")
		onFull.print(dispatch.label+", full tables with "+statistics, 1, "")
		onFull.over(onEmpty).printAtMost("  full over empty", 2, 2)
	}

	return empty.verify(ctx, 0)
}

// timeDueBatch times the first few devices' jobs, from their instant until the gateway has the last command.
func (g *gateway) timeDueBatch(ctx context.Context, r *rig) (float64, error) {
	instant, err := r.ahead(2*quietPeriod, 0, func(instant time.Time) error { return g.database.moveJobs(ctx, 1, fewDevices, instant) })
	if err != nil {
		return 0, err
	}

	all, err := g.receive(ctx, fewDevices)
	if err != nil {
		return 0, err
	}

	return milliseconds(all.at.Sub(instant)), errors.Join(verifyOneEach(all.commands, fewDevices, instant), g.answer(ctx, all.commands))
}
