package dispatch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// TakeResults takes in devices' results, and returns the effect of each. Each shard has a transaction of its own, side
// by side, so that none waits for another's lock. If it fails halfway, the caller repeats them all, which is harmless.
func (d *Dispatcher) TakeResults(ctx context.Context, results []*automationv1.Result) ([]automationv1.ResultEffect, error) {
	groups, err := store.GroupByShard(ctx, d.db, list.Map(results, (*automationv1.Result).GetRunId))
	if err != nil {
		return nil, err
	}

	effects := slices.Repeat([]automationv1.ResultEffect{automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT}, len(results))

	var shards errgroup.Group

	for _, group := range groups {
		shards.Go(func() (err error) {
			defer apierror.Catch(&err)

			return d.takeOrSplit(ctx, group.Shard, group.IDs, results, effects)
		})
	}

	return effects, shards.Wait()
}

// takeOrSplit applies the results of some runs of a shard, and fills in their effects. It halves a batch that fails,
// since a gateway repeats a call until it succeeds: one bad row would block all of that gateway's results.
func (d *Dispatcher) takeOrSplit(
	ctx context.Context, shard int16, ids []int64, results []*automationv1.Result, effects []automationv1.ResultEffect,
) error {
	err := store.RunsTx(ctx, d.resultDBs[shard], shard, ids, func(tx *postgres.Tx, runs map[int64]*run.Run) error {
		return d.take(ctx, tx, runs, results, effects)
	})
	if err == nil || ctx.Err() != nil || postgres.Unavailable(err) {
		return err
	}

	if half := len(ids) / 2; half > 0 {
		return errors.Join(d.takeOrSplit(ctx, shard, ids[:half], results, effects), d.takeOrSplit(ctx, shard, ids[half:], results, effects))
	}

	// Only a row that cannot be read is given up on: its run cannot be sent again either.
	if !store.Unreadable(err) {
		return err
	}

	d.logger.Error("a result is lost, since its run cannot be read", "run", ids[0], "error", err)

	return nil
}

// take applies those of the results that are for the runs, in the order in which they were reported.
func (d *Dispatcher) take(
	ctx context.Context, tx *postgres.Tx, runs map[int64]*run.Run, results []*automationv1.Result, effects []automationv1.ResultEffect,
) error {
	all, now := changes{runs: inOrder(runs)}, d.now()

	devices, types, err := store.LoadStates(ctx, tx, d.catalogs, devicesOfRuns(all.runs))
	if err != nil {
		return err
	}

	devices.SetDoubt(clock.Doubt(d.clock, now))

	for i, result := range results {
		if r, here := runs[result.GetRunId()]; here {
			effects[i] = devices[r.DeviceID].TakeResult(r, result, types, now)
		}
	}

	all.devices = slices.Collect(maps.Values(devices))

	stops, err := stopAgain(ctx, tx, list.Filter(all.devices, (*run.Device).StartedLate), types, now)
	if err != nil {
		return err
	}

	all.runs = append(all.runs, stops...)

	return d.saveAndWake(ctx, tx, all, now)
}

// stopAgain creates the commands with which holds answer the late success of a start. The devices have only their states.
func stopAgain(ctx context.Context, tx *postgres.Tx, started []*run.Device, types jobdef.CommandTypes, now time.Time) ([]*run.Run, error) {
	if len(started) == 0 {
		return nil, nil
	}

	devices, err := store.LoadDevices(ctx, tx, list.Map(started, func(d *run.Device) string { return d.ID }))
	if err != nil {
		return nil, err
	}

	for _, device := range started {
		stored := devices[device.ID]
		device.Address, device.Labels, device.Retired, devices[device.ID] = stored.Address, stored.Labels, stored.Retired, device
	}

	holds, err := store.LoadHolds(ctx, tx, devices, nil, now, started[0].Doubt)
	if err != nil {
		return nil, err
	}

	var commands []run.HoldCommand

	rules := run.Rules{Holds: holds, Types: types}
	for _, device := range started {
		commands = append(commands, device.StopAgain(rules, now)...)
	}

	return addHoldCommands(ctx, tx, commands, func(id string) *run.Device { return devices[id] }, rules, now)
}

// ChangeRuns lets change work on some runs of one shard, in a transaction of its own, and saves what it does to them.
func (d *Dispatcher) ChangeRuns(
	ctx context.Context, shard int16, ids []int64, change func(*postgres.Tx, map[int64]*run.Run, time.Time) error,
) error {
	return store.RunsTx(ctx, d.resultDBs[shard], shard, ids, func(tx *postgres.Tx, runs map[int64]*run.Run) error {
		now := d.now()
		if err := change(tx, runs, now); err != nil {
			return err
		}

		return d.saveAndWake(ctx, tx, changes{runs: inOrder(runs)}, now)
	})
}
