package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dakik-dev/dakik/internal/dakiktest/crowd"
)

// crowdedSteady is steady in turns with and without a crowd, whose own work falls on the same cores.
func crowdedSteady(ctx context.Context, r *rig) error {
	seconds := r.size(30)

	fmt.Printf("\n%d commands a second for %d s, among %d each of stalled senders, stalled readers, idle gateways, "+
		"idle workers, and wrong keys or cookies a second\n", perSecond, seconds, crowd.Size)

	outcomes, err := outcomesInTurns[[]delays](r.runs,
		retryOnOverrun(r, func() (delays, error) { return flow(ctx, r, seconds) }),
		retryOnOverrun(r, func() (delays, error) { return crowdedFlow(ctx, r, seconds) }))
	if err != nil {
		return err
	}

	alone, crowded := column(outcomes[0], delays.p95), column(outcomes[1], delays.p95)

	alone.print("p95 from due to gateway, milliseconds", 0, "")
	crowded.printUnder("The same in the crowd", 0, promptMilliseconds)
	crowded.over(alone).print("In the crowd over alone", 2, "")

	return nil
}

func crowdedFlow(ctx context.Context, r *rig, seconds int) (delays, error) {
	g, err := r.startGateway(ctx, r.size(burstSize))
	if err != nil {
		return nil, err
	}
	defer g.stop()

	others, err := crowd.Connect(ctx, g.url, r.adminKey)
	if err != nil {
		return nil, err
	}

	measured, err := g.flow(ctx, seconds)

	return measured, errors.Join(err, others.Close())
}
