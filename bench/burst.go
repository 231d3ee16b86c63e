package main

import (
	"context"
	"fmt"
	"time"
)

const (
	burstSize = 100_000

	// promptMilliseconds is how soon a lone command should arrive, or the first of many.
	promptMilliseconds = 200

	driftSeconds    = 5
	memoryMegabytes = 300

	burstTarget = 0.25
	// harderBurstTarget is for a burst after a long history, or through Kafka.
	harderBurstTarget = 0.3
	// processorTarget is over a binary that does not prepare a burst.
	processorTarget = 1.15
)

// burstOutcome is what one burst took.
type burstOutcome struct {
	// first and last are the time from the instant until those commands had arrived.
	first, last time.Duration
	// results is the time until the last result was on record: from the first being sent, or from the instant
	// if they were sent meanwhile.
	results time.Duration
	// processor is the seconds that the server and PostgreSQL have worked, from before the preparation until all was stored.
	processor float64
	// memory is the server's peak, in megabytes.
	memory float64
}

func (o burstOutcome) firstMilliseconds() float64 { return milliseconds(o.first) }
func (o burstOutcome) commandSeconds() float64    { return o.last.Seconds() }
func (o burstOutcome) resultSeconds() float64     { return o.results.Seconds() }
func (o burstOutcome) processorSeconds() float64  { return o.processor }
func (o burstOutcome) peakMegabytes() float64     { return o.memory }

// delivery is the devices' side of a burst. It returns once it has checked, and perhaps answered, the commands of the instant.
type delivery func(ctx context.Context, instant time.Time) (burstOutcome, error)

func burst(ctx context.Context, r *rig) error {
	return firstBurst(ctx, r, r.size(burstSize), burstTarget)
}

func smallBurst(ctx context.Context, r *rig) error {
	return firstBurst(ctx, r, r.size(burstSize/10), 1)
}

// firstBurst gives each run a new database. A baseline takes its turn between River and the binary that is measured.
func firstBurst(ctx context.Context, r *rig, devices int, target float64) error {
	fmt.Printf("\n%d jobs on as many devices, due at one instant\n", devices)

	dakik := retryOnOverrun(r, func() (burstOutcome, error) { return gatewayBurst(ctx, r, devices, fleetHolds) })
	contenders := []func() (burstOutcome, error){retryOnOverrun(r, func() (burstOutcome, error) { return riverBurst(ctx, r, devices) })}

	if r.baseline != "" {
		contenders = append(contenders, withBaseline(r, dakik))
	}

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs, append(contenders, dakik)...)
	if err != nil {
		return err
	}

	ours := outcomes[len(outcomes)-1]

	printAgainstRiver(ours, outcomes[0], target)
	printCosts(ours, "Seconds to take in the results")

	if r.baseline != "" {
		printOverBaseline("Until the last command, over the baseline", outcomes[1:], burstOutcome.commandSeconds)
		printOverBaseline("The results, over the baseline", outcomes[1:], burstOutcome.resultSeconds)

		before := column(outcomes[1], burstOutcome.processorSeconds)

		before.print("The baseline, seconds of CPU", 2, "")
		column(ours, burstOutcome.processorSeconds).over(before).printAtMost("CPU over the baseline", 2, processorTarget)
	}

	return nil
}

func printAgainstRiver(dakik, river []burstOutcome, target float64) {
	theirs := column(river, burstOutcome.commandSeconds)

	theirs.print("River, seconds until it works the last job", 2, "")
	printArrivals(dakik)
	column(dakik, burstOutcome.commandSeconds).over(theirs).printAtMost("Dakik over River", 2, target)
}

func printArrivals(outcomes []burstOutcome) {
	column(outcomes, burstOutcome.firstMilliseconds).printAtMost("Dakik, milliseconds until the first command arrives", 0, promptMilliseconds)
	column(outcomes, burstOutcome.commandSeconds).printUnder("Dakik, seconds until the last command arrives", 2, driftSeconds)
}

func printCosts(outcomes []burstOutcome, resultsLabel string) {
	column(outcomes, burstOutcome.resultSeconds).print(resultsLabel, 2, "")
	printMemory(outcomes)
	column(outcomes, burstOutcome.processorSeconds).print("Seconds of CPU, with PostgreSQL, for all of it", 2, "")
}

func printMemory(outcomes []burstOutcome) {
	column(outcomes, burstOutcome.peakMegabytes).printUnder("The server's peak memory, MB", 0, memoryMegabytes)
}

func riverBurst(ctx context.Context, r *rig, devices int) (burstOutcome, error) {
	queue, err := r.newRiver(ctx, devices)
	if err != nil {
		return burstOutcome{}, err
	}
	defer queue.database.drop()

	return queue.burst(ctx)
}

func gatewayBurst(ctx context.Context, r *rig, devices, holds int) (outcome burstOutcome, err error) {
	original, err := r.fleetDatabase(ctx, devices, holds)
	if err != nil {
		return outcome, err
	}

	g, err := r.startGatewayOn(ctx, original, devices)
	if err != nil {
		return outcome, err
	}
	defer g.stop()

	if outcome, err = g.burst(ctx, g.answerAfterwards); err != nil {
		return outcome, err
	}

	return outcome, g.verify(ctx, 0)
}

// burst makes every job due at one instant, and adds what the burst cost to what deliver saw of it.
func (f *fleet) burst(ctx context.Context, deliver delivery) (outcome burstOutcome, err error) {
	instant, err := f.allDueSoon(ctx)
	if err != nil {
		return outcome, err
	}

	before, err := f.worked()
	if err != nil {
		return outcome, err
	}

	if outcome, err = deliver(ctx, instant); err != nil {
		return outcome, err
	}

	if err := f.database.awaitJobsAdvanced(ctx); err != nil {
		return outcome, err
	}

	after, err := f.worked()
	if err != nil {
		return outcome, err
	}

	outcome.processor = after - before
	outcome.memory, err = f.peakMemory()

	f.database.rig.logf("Dakik took %s for the first command, %s for the last, %s for the results, and %.2f s of CPU",
		outcome.first, outcome.last, outcome.results, outcome.processor)

	return outcome, err
}

// leaveUnanswered is a delivery that only takes the commands.
func (g *gateway) leaveUnanswered(ctx context.Context, instant time.Time) (burstOutcome, error) {
	all, err := g.receive(ctx, g.devices)
	if err != nil {
		return burstOutcome{}, err
	}

	return all.asBurst(g.devices, instant)
}

// answerAfterwards is a delivery that answers once it has each device's command.
func (g *gateway) answerAfterwards(ctx context.Context, instant time.Time) (outcome burstOutcome, err error) {
	all, err := g.receive(ctx, g.devices)
	if err != nil {
		return outcome, err
	}

	if outcome, err = all.asBurst(g.devices, instant); err != nil {
		return outcome, err
	}

	began := time.Now()
	err = g.answer(ctx, all.commands)
	outcome.results = time.Since(began)

	return outcome, err
}

// answerAsTheyArrive is a delivery that does not wait for the last command.
func (g *gateway) answerAsTheyArrive(ctx context.Context, instant time.Time) (burstOutcome, error) {
	return g.answerBurst(ctx, g.devices, instant)
}
