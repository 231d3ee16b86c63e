package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	// triggerInterval does not divide a second, so the triggers meet every phase of the steady commands.
	triggerInterval = 70 * time.Millisecond
	// lastTriggerLead lets the last trigger's command arrive before the burst.
	lastTriggerLead = 500 * time.Millisecond
)

// disturbedOutcome is what other work took while a burst was being prepared, and what the burst then took.
type disturbedOutcome struct {
	burst  burstOutcome
	steady delays
	// inside and outside are the milliseconds of the triggers on devices that are in the burst, and on others.
	inside, outside figures
}

// loneTrigger is one call of TriggerJob.
type loneTrigger struct {
	jobID, runID int64
	began        time.Time
}

// disturbedBurst has steady commands and lone triggers at once, from the start of a burst's preparation until its instant.
func disturbedBurst(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	fmt.Printf("\nWhile a burst of %d is being prepared: %d commands a second, and a trigger every %s\n", devices, perSecond, triggerInterval)

	outcomes, err := outcomesInTurns[[]disturbedOutcome](r.runs, retryOnOverrun(r, func() (disturbedOutcome, error) {
		g, err := r.startGateway(ctx, devices)
		if err != nil {
			return disturbedOutcome{}, err
		}
		defer g.stop()

		return g.disturbedBurst(ctx)
	}))
	if err != nil {
		return err
	}

	of := func(figure func(disturbedOutcome) float64) figures { return column(outcomes[0], figure) }

	printTriggers := func(label string, taken func(disturbedOutcome) figures) {
		of(func(o disturbedOutcome) float64 { return taken(o).p95() }).printUnder(label+", p95, ms", 0, promptMilliseconds)
		of(func(o disturbedOutcome) float64 { return taken(o).median() }).print("  the median", 0, "")
		of(func(o disturbedOutcome) float64 { return slices.Max(taken(o)) }).print("  the slowest", 0, "")
	}

	printTriggers("A trigger on a device of the burst", func(o disturbedOutcome) figures { return o.inside })
	printTriggers("A trigger on another device", func(o disturbedOutcome) figures { return o.outside })
	of(func(o disturbedOutcome) float64 { return o.steady.p95() }).printUnder("A steady command, p95, ms", 0, promptMilliseconds)
	of(func(o disturbedOutcome) float64 { return slices.Max(slices.Concat(o.steady...)) }).print("  the slowest", 0, "")
	of(func(o disturbedOutcome) float64 { return o.burst.firstMilliseconds() }).print("The burst, milliseconds until its first command", 0, "")
	of(func(o disturbedOutcome) float64 { return o.burst.commandSeconds() }).printUnder("The burst, seconds until its last command", 2, driftSeconds)

	return nil
}

func (g *gateway) disturbedBurst(ctx context.Context) (outcome disturbedOutcome, err error) {
	lead := preparationLead(g.devices)
	seconds := int(lead / time.Second)

	// The steady jobs come after the burst's, and then those that are only triggered.
	scheduled := g.devices + seconds*perSecond
	triggers := planTriggers(int((lead-lastTriggerLead)/triggerInterval), g.devices, scheduled)

	if err := g.addDevices(ctx, "south", g.devices, seconds*perSecond+len(triggers)); err != nil {
		return outcome, err
	}

	instant, err := g.database.dueSoon(ctx, jobsTable, scheduled, lead+preparationLook, func(instant time.Time) error {
		return errors.Join(g.database.moveJobs(ctx, 1, g.devices, instant), g.moveSteadily(ctx, g.devices+1, later(instant, -seconds), seconds))
	})
	if err != nil {
		return outcome, err
	}

	var arrivals []arrival

	work, working := errgroup.WithContext(ctx)

	work.Go(func() error {
		return g.followAnswering(working, scheduled+len(triggers), func(next arrival) { arrivals = append(arrivals, next) })
	})

	// Each has its own goroutine, so that a slow one puts off no other.
	for index, trigger := range triggers {
		work.Go(func() (err error) {
			time.Sleep(time.Until(instant.Add(time.Duration(index)*triggerInterval - lead)))

			trigger.began = time.Now()
			trigger.runID, err = g.trigger(working, trigger.jobID)

			return err
		})
	}

	if err := work.Wait(); err != nil {
		return outcome, err
	}

	if outcome, err = g.sortOut(arrivals, triggers, instant, seconds); err != nil {
		return outcome, err
	}

	return outcome, g.verify(ctx, 0)
}

// planTriggers takes turns between a random job of the burst, and the next one after those that are scheduled.
func planTriggers(count, devices, scheduled int) (triggers []*loneTrigger) {
	for index, inside := range rand.New(rand.NewPCG(seed, 0)).Perm(devices)[:count/2] {
		triggers = append(triggers, &loneTrigger{jobID: int64(1 + inside)}, &loneTrigger{jobID: int64(1 + scheduled + index)})
	}

	return triggers
}

// sortOut tells the three kinds of command apart, and checks and times each.
func (g *gateway) sortOut(arrivals []arrival, triggers []*loneTrigger, instant time.Time, seconds int) (outcome disturbedOutcome, err error) {
	var (
		burst  arrival
		steady []arrival
	)

	triggered := map[int64]time.Time{}

	for _, arrived := range arrivals {
		for _, command := range arrived.commands {
			switch {
			case command.GetTriggerType() == automationv1.TriggerType_TRIGGER_TYPE_MANUAL:
				triggered[command.GetRunId()] = arrived.at
			case command.GetJobId() <= int64(g.devices):
				burst.add(arrivedAt(arrived.at, command))
			default:
				steady = append(steady, arrivedAt(arrived.at, command))
			}
		}
	}

	for _, trigger := range triggers {
		at, came := triggered[trigger.runID]

		switch taken := milliseconds(at.Sub(trigger.began)); {
		case !came:
			return outcome, fmt.Errorf("the command of run %d did not come", trigger.runID)
		case trigger.jobID <= int64(g.devices):
			outcome.inside = append(outcome.inside, taken)
		default:
			outcome.outside = append(outcome.outside, taken)
		}
	}

	if outcome.steady, err = steadyDelays(steady, later(instant, -seconds), seconds); err != nil {
		return outcome, err
	}

	outcome.burst, err = burst.asBurst(g.devices, instant)

	return outcome, err
}
