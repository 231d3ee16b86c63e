package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// reporters is how many calls of ReportResults a gateway makes at once.
const reporters = 4

// answerBurst answers one command for each of that many devices as they arrive.
func (g *gateway) answerBurst(ctx context.Context, devices int, instant time.Time) (burstOutcome, error) {
	var all arrival

	if err := g.followAnswering(ctx, devices, all.add); err != nil {
		return burstOutcome{}, err
	}

	results := time.Since(instant)
	outcome, err := all.asBurst(devices, instant)
	outcome.results = results

	return outcome, err
}

// burstNow plays an answered burst of the whole fleet, for its traces and not for its time.
func (g *gateway) burstNow(ctx context.Context) error {
	instant, err := g.allDueNow(ctx)
	if err != nil {
		return err
	}

	_, err = g.answerAsTheyArrive(ctx, instant)

	return err
}

// followAnswering is follow for a gateway that reports success as commands arrive. It waits for the last report.
func (g *gateway) followAnswering(ctx context.Context, count int, each func(arrival)) error {
	reports, ctx := errgroup.WithContext(ctx)
	reports.SetLimit(reporters)

	err := g.follow(ctx, count, func(arrived arrival) {
		each(arrived)
		g.startReports(ctx, reports, arrived.commands)
	})

	return errors.Join(err, reports.Wait())
}

// answer reports success for each command, and fails unless every result is applied.
func (g *gateway) answer(ctx context.Context, commands []*automationv1.Command) error {
	reports, ctx := errgroup.WithContext(ctx)
	reports.SetLimit(reporters)

	g.startReports(ctx, reports, commands)

	return reports.Wait()
}

func (g *gateway) startReports(ctx context.Context, reports *errgroup.Group, commands []*automationv1.Command) {
	for batch := range slices.Chunk(commands, batchSize) {
		reports.Go(func() error { return g.report(ctx, batch) })
	}
}

func (g *gateway) report(ctx context.Context, commands []*automationv1.Command) error {
	request := &automationv1.ReportResultsRequest{}
	for _, command := range commands {
		request.Results = append(request.Results, &automationv1.Result{RunId: command.GetRunId(), Attempt: command.GetAttempt()})
	}

	response, err := g.Gateway.ReportResults(ctx, request)
	if err != nil {
		return err
	}

	applied := []automationv1.ResultEffect{automationv1.ResultEffect_RESULT_EFFECT_APPLIED}
	if !slices.Equal(response.GetEffects(), slices.Repeat(applied, len(commands))) {
		return fmt.Errorf("not all of %d results were applied: %v", len(commands), slices.Compact(response.GetEffects()))
	}

	g.finished.Add(int64(len(commands)))

	return nil
}
