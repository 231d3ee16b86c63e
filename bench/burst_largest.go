package main

import (
	"context"
	"fmt"
)

const (
	largestBurstSize = 300_000
	largestMebibytes = 512
)

// largestBurst is the most jobs whose last command should be within the drift. The memory counts their results too.
func largestBurst(ctx context.Context, r *rig) error {
	devices := r.size(largestBurstSize)

	fmt.Printf("\n%d jobs on as many devices, due at one instant\n", devices)

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs,
		retryOnOverrun(r, func() (burstOutcome, error) { return gatewayBurst(ctx, r, devices, fleetHolds) }))
	if err != nil {
		return err
	}

	mebibytes := func(o burstOutcome) float64 { return o.memory * megabyte / (1 << 20) }

	printArrivals(outcomes[0])
	column(outcomes[0], mebibytes).printAtMost("The server's peak memory, MiB", 0, largestMebibytes)

	return nil
}
