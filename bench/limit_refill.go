package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	refillMilliseconds = 200

	// shortWatering is the duration of the jobs whose end is awaited. It counts from the start's answer.
	shortWatering = time.Second
	// endInterval is the time between two ends. It does not divide shortWatering, so no end falls on a later answer.
	endInterval = 47 * time.Millisecond
)

// refillOutcome is what one fleet with waiting lines took.
type refillOutcome struct {
	// first and last are the seconds from the instant until a place was first taken, and until all were.
	first, last float64
	// afterStop and afterEnd are the p95 of the milliseconds from one place coming free until a gateway has the next start.
	afterStop, afterEnd float64
	// afterAll is the seconds until the last start, when the places of all other wells come free together.
	afterAll float64
}

// wellTrial frees places in a fleet of wells. The first samples wells get a stop, and the next as many an end.
type wellTrial struct {
	*gateway

	wells, samples int
	wellOf         map[string]int
	// starts are those that took the places of each well.
	starts [][]*automationv1.Command
}

// limitRefill shows how soon a freed place is filled, with long lines and with short ones.
func limitRefill(ctx context.Context, r *rig) error {
	const fewDue = 2 * placesPerWell

	devices, samples := r.size(burstSize), r.size(100)
	wells := devices / devicesPerWell

	fmt.Printf("\n%d devices in %d wells of %d places, all due at one instant\n", devices, wells, placesPerWell)

	original, err := r.wellFleet(ctx, devices, func(s *server) error {
		return errors.Join(s.database.shortenWaterings(ctx, samples, shortWatering), s.createLimits(ctx, wellLimit("north")))
	})
	if err != nil {
		return err
	}
	defer original.drop()

	contender := func(duePerWell int) func() (refillOutcome, error) {
		return retryOnOverrun(r, func() (refillOutcome, error) {
			g, err := r.startGatewayOn(ctx, original, wells*duePerWell)
			if err != nil {
				return refillOutcome{}, err
			}
			defer g.stop()

			return (&wellTrial{gateway: g, wells: wells, samples: samples, wellOf: wellsByDevice(devices)}).run(ctx)
		})
	}

	outcomes, err := outcomesInTurns[[]refillOutcome](r.runs, contender(devicesPerWell), contender(fewDue))
	if err != nil {
		return err
	}

	long, short := outcomes[0], outcomes[1]
	compare := func(label string, decimals int, limit float64, figure func(refillOutcome) float64) {
		if limit > 0 {
			column(long, figure).printAtMost(label, decimals, limit)
		} else {
			column(long, figure).print(label, decimals, "")
		}

		column(short, figure).print(fmt.Sprintf("  with %d waiting in each well, not %d", fewDue-placesPerWell, devicesPerWell-placesPerWell), decimals, "")
		column(long, figure).over(column(short, figure)).print("  long lines over short ones", 2, "")
	}

	column(long, func(o refillOutcome) float64 { return o.first }).print("Seconds until a gateway has the first start", 2, "")
	column(long, func(o refillOutcome) float64 { return o.last }).print("Seconds until every place is taken", 2, "")
	compare("From a stop's answer to the next start, p95, ms", 0, refillMilliseconds, func(o refillOutcome) float64 { return o.afterStop })
	compare("From a duration's end to the next start, p95, ms", 0, refillMilliseconds, func(o refillOutcome) float64 { return o.afterEnd })
	compare("Seconds to fill places that all come free at once", 2, 0, func(o refillOutcome) float64 { return o.afterAll })

	return nil
}

func (t *wellTrial) run(ctx context.Context) (outcome refillOutcome, err error) {
	if outcome.first, outcome.last, err = t.formLines(ctx); err != nil {
		return outcome, err
	}

	if outcome.afterStop, err = t.freeByStops(ctx); err != nil {
		return outcome, err
	}

	if outcome.afterEnd, err = t.freeByEnds(ctx); err != nil {
		return outcome, err
	}

	if outcome.afterAll, err = t.freeTheRest(ctx); err != nil {
		return outcome, err
	}

	// Each stop is a run too.
	return outcome, t.verify(ctx, t.devices+t.samples-int(t.finished.Load()))
}

// formLines leaves every place taken by a start that has yet to be answered, and all other runs waiting.
func (t *wellTrial) formLines(ctx context.Context) (first, last float64, err error) {
	instant, err := t.allDueSoon(ctx)
	if err != nil {
		return 0, 0, err
	}

	all, err := t.receive(ctx, t.wells*placesPerWell)
	if err != nil {
		return 0, 0, err
	}

	if t.starts, err = t.byWell(all.commands, 0, t.wells, placesPerWell); err != nil {
		return 0, 0, err
	}

	return all.first.Sub(instant).Seconds(), all.at.Sub(instant).Seconds(),
		errors.Join(t.database.awaitWaiters(ctx, t.devices-len(all.commands)), t.database.rest(ctx))
}

// freeByStops stops one pump at a time, and counts from when the gateway begins to report that it has stopped.
func (t *wellTrial) freeByStops(ctx context.Context) (p95 float64, err error) {
	if err := t.answer(ctx, slices.Concat(t.starts[:t.samples]...)); err != nil {
		return 0, err
	}

	var taken figures

	for well := range t.samples {
		_, err := t.Automation.SendCommand(ctx, &automationv1.SendCommandRequest{DeviceId: t.starts[well][0].GetDeviceId(), CommandType: "PUMP_STOP"})
		if err != nil {
			return 0, err
		}

		stop, err := t.receive(ctx, 1)
		if err != nil {
			return 0, err
		}

		freed := time.Now()

		if err := t.report(ctx, stop.commands); err != nil {
			return 0, err
		}

		delays, err := t.awaitStarts(ctx, well, []time.Time{freed}, 1)
		if err != nil {
			return 0, err
		}

		taken = append(taken, delays...)
	}

	return taken.p95(), nil
}

// freeByEnds answers one start at a time, so that their durations end one by one.
func (t *wellTrial) freeByEnds(ctx context.Context) (p95 float64, err error) {
	pace := time.NewTicker(endInterval)
	defer pace.Stop()

	var freed []time.Time

	for _, starts := range t.starts[t.samples : 2*t.samples] {
		<-pace.C

		freed = append(freed, time.Now().Add(shortWatering))

		if err := t.report(ctx, starts[:1]); err != nil {
			return 0, err
		}
	}

	delays, err := t.awaitStarts(ctx, t.samples, freed, 1)
	if err != nil {
		return 0, err
	}

	return delays.p95(), nil
}

// freeTheRest answers all the starts of the other wells at once, as a gateway does in a burst.
func (t *wellTrial) freeTheRest(ctx context.Context) (seconds float64, err error) {
	rest := t.starts[2*t.samples:]
	freed := slices.Repeat([]time.Time{time.Now().Add(shortWatering)}, len(rest))

	if err := t.answer(ctx, slices.Concat(rest...)); err != nil {
		return 0, err
	}

	delays, err := t.awaitStarts(ctx, 2*t.samples, freed, placesPerWell)
	if err != nil {
		return 0, err
	}

	return slices.Max(delays) / 1000, nil
}

// awaitStarts takes when that many places came free in each of the wells from first, and returns the milliseconds until
// each was filled.
func (t *wellTrial) awaitStarts(ctx context.Context, first int, freed []time.Time, places int) (delays figures, err error) {
	var commands []*automationv1.Command

	arrived := map[*automationv1.Command]time.Time{}

	err = t.follow(ctx, len(freed)*places, func(next arrival) {
		for _, command := range next.commands {
			commands, arrived[command] = append(commands, command), next.at
		}
	})
	if err != nil {
		return nil, err
	}

	if _, err := t.byWell(commands, first, first+len(freed), places); err != nil {
		return nil, err
	}

	for _, command := range commands {
		delay := arrived[command].Sub(freed[t.wellOf[command.GetDeviceId()]-first])
		if delay < 0 {
			return nil, fmt.Errorf("%s started %s before its place was free", command.GetDeviceId(), -delay)
		}

		delays = append(delays, milliseconds(delay))
	}

	return delays, nil
}

// byWell sorts commands by their devices' wells. It fails unless each of the wells from first until end has that many,
// and no other has any.
func (t *wellTrial) byWell(commands []*automationv1.Command, first, end, each int) ([][]*automationv1.Command, error) {
	sorted := make([][]*automationv1.Command, t.wells)

	for _, command := range commands {
		well := t.wellOf[command.GetDeviceId()]
		sorted[well] = append(sorted[well], command)
	}

	for well, starts := range sorted {
		wanted := 0
		if first <= well && well < end {
			wanted = each
		}

		if len(starts) != wanted {
			return nil, fmt.Errorf("well %d got %d starts for %d free places", well, len(starts), wanted)
		}
	}

	return sorted, nil
}
