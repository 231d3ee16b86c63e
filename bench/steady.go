package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	perSecond = 1000

	// noGrowth leaves room for chance: two stretches of a level minute are never quite alike.
	noGrowth = 1.2
)

// delays are the milliseconds from due until the gateway had a command, for each second of a run.
type delays []figures

func (d delays) p95() float64 {
	return slices.Concat(d...).p95()
}

// steady gives each run a new database. Schedules know whole seconds only, so each second's commands are due together.
func steady(ctx context.Context, r *rig) error {
	seconds := r.size(60)
	stretch := seconds / 6

	fmt.Printf("\n%d commands a second for %d s, each to another device, and answered as they arrive\n", perSecond, seconds)

	outcomes, err := outcomesInTurns[[]delays](r.runs, retryOnOverrun(r, func() (delays, error) { return flow(ctx, r, seconds) }))
	if err != nil {
		return err
	}

	first := column(outcomes[0], func(d delays) float64 { return d[:stretch].p95() })
	last := column(outcomes[0], func(d delays) float64 { return d[seconds-stretch:].p95() })

	column(outcomes[0], delays.p95).printUnder("p95 from due to gateway, milliseconds", 0, promptMilliseconds)
	first.print(fmt.Sprintf("The same in the first %d s", stretch), 0, "")
	last.print(fmt.Sprintf("The same in the last %d s", stretch), 0, "")
	last.over(first).printAtMost("Growth: the last over the first", 2, noGrowth)

	return nil
}

func flow(ctx context.Context, r *rig, seconds int) (delays, error) {
	g, err := r.startGateway(ctx, r.size(burstSize))
	if err != nil {
		return nil, err
	}
	defer g.stop()

	return g.flow(ctx, seconds)
}

func (g *gateway) flow(ctx context.Context, seconds int) (delays, error) {
	start, err := g.database.dueSoon(ctx, jobsTable, seconds*perSecond, 0, func(start time.Time) error {
		return g.moveSteadily(ctx, 1, start, seconds)
	})
	if err != nil {
		return nil, err
	}

	var arrivals []arrival

	if err := g.followAnswering(ctx, seconds*perSecond, func(next arrival) { arrivals = append(arrivals, next) }); err != nil {
		return nil, err
	}

	measured, err := steadyDelays(arrivals, start, seconds)
	if err != nil {
		return nil, err
	}

	return measured, g.verify(ctx, 0)
}

// moveSteadily spreads the jobs from the id first over that many seconds.
func (f *fleet) moveSteadily(ctx context.Context, first int, start time.Time, seconds int) (err error) {
	for second := 0; second < seconds && err == nil; second++ {
		err = f.database.moveJobs(ctx, first+second*perSecond, first+(second+1)*perSecond-1, later(start, second))
	}

	return err
}

// steadyDelays fails unless each of the seconds has had its commands.
func steadyDelays(arrivals []arrival, start time.Time, seconds int) (measured delays, err error) {
	commands, waits := map[int][]*automationv1.Command{}, map[int]figures{}

	for _, arrived := range arrivals {
		for _, command := range arrived.commands {
			due := command.GetScheduledAt().AsTime()
			second := int(due.Sub(start) / time.Second)

			commands[second] = append(commands[second], command)
			waits[second] = append(waits[second], milliseconds(arrived.at.Sub(due)))
		}
	}

	for second := range seconds {
		if err := verifyOneEach(commands[second], perSecond, later(start, second)); err != nil {
			return nil, err
		}

		measured = append(measured, waits[second])
	}

	return measured, nil
}

func later(start time.Time, seconds int) time.Time {
	return start.Add(time.Duration(seconds) * time.Second)
}
