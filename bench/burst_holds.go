package main

import (
	"context"
	"fmt"
)

// burstAmongHolds shows what holds on other devices cost a burst.
func burstAmongHolds(ctx context.Context, r *rig) error {
	devices, holds := r.size(burstSize), r.size(10_000)
	fmt.Printf("\nA burst of %d beside %d holds on other devices\n", devices, holds)

	contender := func(holds int) func() (burstOutcome, error) {
		return retryOnOverrun(r, func() (burstOutcome, error) { return gatewayBurst(ctx, r, devices, holds) })
	}

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs, contender(0), contender(holds))
	if err != nil {
		return err
	}

	alone, among := column(outcomes[0], burstOutcome.commandSeconds), column(outcomes[1], burstOutcome.commandSeconds)

	alone.print("Seconds with no holds", 2, "")
	among.print("Seconds with them", 2, "")
	among.over(alone).printAtMost("With over without", 2, 1.2)

	return nil
}
