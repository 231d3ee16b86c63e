package dispatch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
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

	if len(groups) > 0 {
		// A run in flight wakes the leader when it times out.
		d.burst.wait(ctx, groups[0].FirstSentAt, groups[0].FirstWakeAt, d.now())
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
	err := d.ChangeRuns(ctx, shard, ids, func(_ *postgres.Tx, runs map[int64]*run.Run, now time.Time) error {
		for i, result := range results {
			if r, here := runs[result.GetRunId()]; here {
				effects[i] = r.TakeResult(result, now)
			}
		}

		return nil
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

// ChangeRuns lets change work on some runs of one shard, in a transaction of its own, and saves what it does to them.
func (d *Dispatcher) ChangeRuns(
	ctx context.Context, shard int16, ids []int64, change func(*postgres.Tx, map[int64]*run.Run, time.Time) error,
) error {
	return store.RunsTx(ctx, d.resultDBs[shard], shard, ids, func(tx *postgres.Tx, runs map[int64]*run.Run) error {
		now := d.now()
		if err := change(tx, runs, now); err != nil {
			return err
		}

		inOrder := slices.SortedFunc(maps.Values(runs), func(a, b *run.Run) int { return cmp.Compare(a.ID, b.ID) })

		return d.saveAndWake(ctx, tx, nil, inOrder, now)
	})
}
