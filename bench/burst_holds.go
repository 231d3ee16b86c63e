package main

import (
	"context"
	"fmt"
	"sync/atomic"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// burstAmongHolds shows what holds on other devices cost a burst.
func burstAmongHolds(ctx context.Context, r *rig) error {
	devices, holds := r.size(burstSize), r.size(10_000)
	fmt.Printf("\nA burst of %d beside %d holds on other devices\n", devices, holds)

	contender := func(holds int) (func() (burstOutcome, error), error) {
		original, err := r.labelledFleet(ctx, devices, holds)

		return retryOnOverrun(r, func() (burstOutcome, error) {
			usual := r.fleets[devices]
			r.fleets[devices] = original

			defer func() { r.fleets[devices] = usual }()

			return gatewayBurst(ctx, r, devices)
		}), err
	}

	without, err := contender(0)
	if err != nil {
		return err
	}

	with, err := contender(holds)
	if err != nil {
		return err
	}

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs, without, with)
	if err != nil {
		return err
	}

	alone, among := column(outcomes[0], burstOutcome.commandSeconds), column(outcomes[1], burstOutcome.commandSeconds)

	alone.print("Seconds with no holds", 2, "")
	among.print("Seconds with them", 2, "")
	among.over(alone).printAtMost("With over without", 2, 1.2)

	return nil
}

// labelledFleet makes a database to copy, whose devices are all on one farm, with twenty to a well. Half of the holds name
// another device. The rest are on that same farm and another well.
func (r *rig) labelledFleet(ctx context.Context, devices, holds int) (*database, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	defer s.exit()

	var made atomic.Int64

	err = repeat(ctx, holds, 2, func(ctx context.Context) error {
		number := made.Add(1)

		hold := &automationv1.Hold{Reason: "repairs", AllowEmpty: true, DeviceIds: []string{fmt.Sprint("other-", number)}}
		if number%2 == 0 {
			hold.DeviceIds, hold.Labels = nil, map[string]string{"farm": "north", "well": fmt.Sprint("other-", number)}
		}

		_, err := s.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: hold})

		return err
	})
	if err != nil {
		return nil, err
	}

	if err := s.createJobs(ctx, 0, devices); err != nil {
		return nil, err
	}

	const label = `UPDATE automation_devices SET labels = jsonb_build_object('farm', 'north', 'well', (right(id, 7)::int / 20)::text)`
	if err := s.database.run(ctx, label); err != nil {
		return nil, err
	}

	return s.database, s.database.rest(ctx)
}
