package main

import (
	"context"
	"fmt"
	"time"
)

const (
	burstSize = 100_000

	driftSeconds    = 5
	memoryMegabytes = 300
)

// burstOutcome is what one burst took.
type burstOutcome struct {
	// commands is the seconds from the instant until the last command had arrived.
	commands float64
	// results is the seconds until the last result was on record: from the first being sent, or from the instant
	// if they were sent meanwhile.
	results float64
	// memory is the server's peak, in megabytes.
	memory float64
}

func (o burstOutcome) commandSeconds() float64 { return o.commands }
func (o burstOutcome) resultSeconds() float64  { return o.results }
func (o burstOutcome) peakMegabytes() float64  { return o.memory }

func burst(ctx context.Context, r *rig) error {
	return firstBurst(ctx, r, r.size(burstSize), 0.5)
}

func smallBurst(ctx context.Context, r *rig) error {
	return firstBurst(ctx, r, r.size(burstSize/10), 1)
}

// firstBurst gives each run a new database. The gateway answers once it has the last command.
func firstBurst(ctx context.Context, r *rig, devices int, target float64) error {
	fmt.Printf("\n%d jobs on as many devices, due at one instant\n", devices)

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs,
		retryOnOverrun(r, func() (burstOutcome, error) { return riverBurst(ctx, r, devices) }),
		retryOnOverrun(r, func() (burstOutcome, error) { return gatewayBurst(ctx, r, devices) }))
	if err != nil {
		return err
	}

	printAgainstRiver(outcomes[1], outcomes[0], target)
	column(outcomes[1], burstOutcome.resultSeconds).print("Dakik, seconds to take in the results", 2, "")
	column(outcomes[1], burstOutcome.peakMegabytes).printUnder("The server's peak memory, MB", 0, memoryMegabytes)

	return nil
}

func printAgainstRiver(dakik, river []burstOutcome, target float64) {
	ours, theirs := column(dakik, burstOutcome.commandSeconds), column(river, burstOutcome.commandSeconds)

	theirs.print("River, seconds until it works the last job", 2, "")
	ours.printUnder("Dakik, seconds until a gateway has the last command", 2, driftSeconds)
	ours.over(theirs).printAtMost("Dakik over River", 2, target)
}

func riverBurst(ctx context.Context, r *rig, devices int) (outcome burstOutcome, err error) {
	queue, err := r.newRiver(ctx, devices)
	if err != nil {
		return outcome, err
	}
	defer queue.database.drop()

	outcome.commands, err = queue.burst(ctx)

	return outcome, err
}

func gatewayBurst(ctx context.Context, r *rig, devices int) (outcome burstOutcome, err error) {
	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return outcome, err
	}
	defer g.stop()

	if outcome, err = g.burst(ctx, devices); err != nil {
		return outcome, err
	}

	r.logf("Dakik took %.2f s for the commands, and %.2f s for the results", outcome.commands, outcome.results)

	if outcome.memory, err = g.peakMemory(); err != nil {
		return outcome, err
	}

	return outcome, g.verify(ctx, 0)
}

// burst makes every job due at one instant, and answers once it has each device's command.
func (g *gateway) burst(ctx context.Context, devices int) (outcome burstOutcome, err error) {
	instant, err := g.allDueSoon(ctx)
	if err != nil {
		return outcome, err
	}

	all, err := g.receive(ctx, devices)
	if err != nil {
		return outcome, err
	}

	if err := verifyOneEach(all.commands, devices, instant); err != nil {
		return outcome, err
	}

	began := time.Now()

	if err := g.answer(ctx, all.commands); err != nil {
		return outcome, err
	}

	outcome.commands, outcome.results = all.at.Sub(instant).Seconds(), time.Since(began).Seconds()

	return outcome, nil
}
