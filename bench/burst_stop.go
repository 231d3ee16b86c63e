package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// stopLead is how long before a prepared burst the stop is asked for. Its preparation should be over by then.
const stopLead = 1500 * time.Millisecond

// stopOutcome is what one emergency stop took.
type stopOutcome struct {
	// burst is the seconds that the starts took. The others count from when the stop was asked for.
	burst, inForce, first, last float64
	// prepared counts the runs that were stored ahead of their instant, and starts the commands that came among the stops.
	prepared, starts int
}

func emergencyStop(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)
	fmt.Printf("\nAn emergency stop of %d devices\n", devices)

	outcomes, err := outcomesInTurns[[]stopOutcome](r.runs,
		func() (stopOutcome, error) { return stopAfterBurst(ctx, r, devices) },
		retryOnOverrun(r, func() (stopOutcome, error) { return stopDuringBurst(ctx, r, devices) }),
		retryOnOverrun(r, func() (stopOutcome, error) { return stopBeforeBurst(ctx, r, devices) }))
	if err != nil {
		return err
	}

	inForce, first := func(o stopOutcome) float64 { return o.inForce }, func(o stopOutcome) float64 { return o.first }
	burst, last := column(outcomes[0], func(o stopOutcome) float64 { return o.burst }), column(outcomes[0], func(o stopOutcome) float64 { return o.last })

	burst.print("An unprepared burst that starts the pumps, seconds", 2, "")
	column(outcomes[0], inForce).printAtMost("Seconds until the stop is in force", 2, 1)
	column(outcomes[0], first).printAtMost("Seconds until a gateway has its first command", 2, 1)
	last.print("Seconds until it has the last", 2, "")
	last.over(burst).printAtMost("That over the burst", 2, 1.5)
	column(outcomes[1], inForce).printAtMost("Halfway through a burst, seconds until in force", 2, 1)
	column(outcomes[1], first).printAtMost("  until the first command", 2, 1)
	column(outcomes[2], inForce).printAtMost(fmt.Sprint(stopLead, " before a burst, seconds until in force"), 2, 1)
	column(outcomes[2], first).printAtMost("  until the first command", 2, 1)
	column(outcomes[2], func(o stopOutcome) float64 { return o.last }).print("  until the last", 2, "")
	column(outcomes[2], func(o stopOutcome) float64 { return float64(o.prepared) }).print("  runs that had been prepared", 0, "")
	column(outcomes[2], func(o stopOutcome) float64 { return float64(o.starts) }).printAtMost("  starts that arrived", 0, 0)

	return nil
}

// stopAfterBurst stops pumps that have all acknowledged their start. A stop cannot be prepared, so the burst that it is
// compared with is not either.
func stopAfterBurst(ctx context.Context, r *rig, devices int) (outcome stopOutcome, err error) {
	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return outcome, err
	}
	defer g.stop()

	instant, err := g.allDueNow(ctx)
	if err != nil {
		return outcome, err
	}

	moved := time.Since(instant)

	starts, err := g.answerAfterwards(ctx, instant)
	if err != nil {
		return outcome, err
	}

	if err := g.database.rest(ctx); err != nil {
		return outcome, err
	}

	outcome, stops, hold, err := g.stopAll(ctx)
	if err != nil {
		return outcome, err
	}

	outcome.burst = (starts.last - moved).Seconds()

	if err := g.answer(ctx, stops); err != nil {
		return outcome, err
	}

	found, err := g.Automation.GetHold(ctx, &automationv1.GetHoldRequest{Id: hold})
	if err == nil && int(found.GetProgress().GetConfirmed()) != len(stops) {
		err = fmt.Errorf("of %d devices, the stop has reached: %v", devices, found.GetProgress())
	}

	return outcome, err
}

// stopDuringBurst stops a fleet of which half has been sent a start, and none has answered.
func stopDuringBurst(ctx context.Context, r *rig, devices int) (outcome stopOutcome, err error) {
	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return outcome, err
	}
	defer g.stop()

	if _, err := g.allDueSoon(ctx); err != nil {
		return outcome, err
	}

	if _, err := g.receive(ctx, devices/2); err != nil {
		return outcome, err
	}

	outcome, _, _, err = g.stopAll(ctx)

	return outcome, err
}

// stopBeforeBurst stops a fleet whose burst is prepared and not yet due. It fails if a start comes although the stop
// was in force by the instant.
func stopBeforeBurst(ctx context.Context, r *rig, devices int) (outcome stopOutcome, err error) {
	g, err := r.startGateway(ctx, devices)
	if err != nil {
		return outcome, err
	}
	defer g.stop()

	instant, err := g.allDueSoon(ctx)
	if err != nil {
		return outcome, err
	}

	time.Sleep(time.Until(instant.Add(-stopLead)))

	prepared, err := g.database.countRuns(ctx)
	if err != nil {
		return outcome, err
	}

	remaining := time.Until(instant)

	if outcome, _, _, err = g.stopAll(ctx); err != nil {
		return outcome, err
	}

	outcome.prepared = prepared

	time.Sleep(time.Until(instant))

	if err := g.database.awaitJobsAdvanced(ctx); err != nil {
		return outcome, err
	}

	time.Sleep(quietPeriod)

	// Each device has had its stop, so any further command is a start.
	for len(g.arrivals) > 0 {
		outcome.starts += len((<-g.arrivals).commands)
	}

	if outcome.starts > 0 && outcome.inForce < remaining.Seconds() {
		err = fmt.Errorf("%d starts came, though the stop was in force before they were due", outcome.starts)
	}

	return outcome, err
}

// stopAll creates the emergency stop, and waits until each device has been sent its command. That includes those
// that were on hold already, but their commands are not timed: they have no start to wait for.
func (g *gateway) stopAll(ctx context.Context) (outcome stopOutcome, stops []*automationv1.Command, hold int64, err error) {
	devices, asked := g.devices+fleetHolds, time.Now()

	created, err := g.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{
		All: true, Reason: "flood", Stop: true, CommandType: "PUMP_STOP", AckTimeout: durationpb.New(time.Hour),
	}})
	if err != nil {
		return outcome, nil, 0, err
	}

	outcome.inForce = time.Since(asked).Seconds()
	reached, held := make(map[string]bool, devices), map[string]bool{}

	for number := -fleetHolds; number < 0; number++ {
		held[deviceName(number)] = true
	}

	for err == nil && len(stops) < devices {
		err = g.follow(ctx, 1, func(next arrival) {
			for _, command := range next.commands {
				if command.GetCommandType() != "PUMP_STOP" {
					outcome.starts++

					continue
				}

				stops, reached[command.GetDeviceId()] = append(stops, command), true

				if !held[command.GetDeviceId()] {
					outcome.last = next.at.Sub(asked).Seconds()
					outcome.first = cmp.Or(outcome.first, outcome.last)
				}
			}
		})
	}

	if err == nil && len(reached) != devices {
		err = fmt.Errorf("%d stops reached %d of %d devices", len(stops), len(reached), devices)
	}

	return outcome, stops, created.GetHold().GetId(), err
}
