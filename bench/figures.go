package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// figures are the results of several runs.
type figures []float64

func (f figures) median() float64 {
	sorted := slices.Sorted(slices.Values(f))

	return (sorted[(len(f)-1)/2] + sorted[len(f)/2]) / 2
}

// p95 returns the least figure that is as high as 95% of them.
func (f figures) p95() float64 {
	return slices.Sorted(slices.Values(f))[int(math.Ceil(0.95*float64(len(f))))-1]
}

func milliseconds(duration time.Duration) float64 {
	return duration.Seconds() * 1000
}

func (f figures) print(label string, decimals int, remark string) {
	spread := fmt.Sprintf("(%.*f to %.*f)", decimals, slices.Min(f), decimals, slices.Max(f))

	fmt.Printf("  %-52s %8.*f  %-20s %s\n", label, decimals, f.median(), spread, remark)
}

// printAtMost prints the figures, and whether their median is within the limit.
func (f figures) printAtMost(label string, decimals int, limit float64) {
	f.print(label, decimals, verdict(fmt.Sprint("at most ", limit), f.median() <= limit))
}

// printUnder is printAtMost for a limit that must not be reached.
func (f figures) printUnder(label string, decimals int, limit float64) {
	f.print(label, decimals, verdict(fmt.Sprint("under ", limit), f.median() < limit))
}

// over divides each figure by that of the same run.
func (f figures) over(others figures) figures {
	ratios := make(figures, len(f))
	for run := range f {
		ratios[run] = f[run] / others[run]
	}

	return ratios
}

// column takes one figure from each run.
func column[Run any](runs []Run, figure func(Run) float64) figures {
	taken := make(figures, len(runs))
	for index, run := range runs {
		taken[index] = figure(run)
	}

	return taken
}

// inTurns runs each contender that many times. They take turns, so that a drift in speed touches them all alike.
func inTurns(runs int, contenders ...func() (float64, error)) ([]figures, error) {
	return outcomesInTurns[figures](runs, contenders...)
}

// outcomesInTurns is inTurns for runs that may give more than one figure.
func outcomesInTurns[Runs ~[]Run, Run any](runs int, contenders ...func() (Run, error)) ([]Runs, error) {
	results := make([]Runs, len(contenders))

	for range runs {
		for index, contender := range contenders {
			figure, err := contender()
			if err != nil {
				return nil, err
			}

			results[index] = append(results[index], figure)
		}
	}

	return results, nil
}

// medianOf makes one run out of many samples.
func medianOf(samples int, sample func() (float64, error)) func() (float64, error) {
	return func() (float64, error) {
		taken, err := inTurns(samples, sample)
		if err != nil {
			return 0, err
		}

		return taken[0].median(), nil
	}
}

// bestOf returns the setting that gives the highest figure.
func bestOf(settings []int, try func(setting int) (float64, error)) (best int, err error) {
	// The first run fills pools and caches, which must not count against its setting.
	if _, err := try(settings[0]); err != nil {
		return 0, err
	}

	highest := 0.0

	for _, setting := range settings {
		figure, err := try(setting)
		if err != nil {
			return 0, err
		}

		if figure > highest {
			best, highest = setting, figure
		}
	}

	return best, nil
}

// repeat calls work count times, from that many goroutines.
func repeat(ctx context.Context, count, concurrency int, work func(context.Context) error) error {
	var begun atomic.Int64

	group, ctx := errgroup.WithContext(ctx)

	for range concurrency {
		group.Go(func() (err error) {
			for err == nil && begun.Add(1) <= int64(count) {
				err = work(ctx)
			}

			return err
		})
	}

	return group.Wait()
}

func verdict(target string, met bool) string {
	if met {
		return "target " + target + ": met"
	}

	return "target " + target + ": MISSED"
}
