package dispatch

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CancelRuns locks the runs' shards, and cancels those that are open.
func (d *Dispatcher) CancelRuns(ctx context.Context, tx *postgres.Tx, ids []int64, reason string) error {
	groups, err := store.GroupByShard(ctx, tx, ids)
	if err != nil {
		return err
	}

	if err := store.LockShards(ctx, tx, list.Map(groups, func(group *store.ShardRuns) int16 { return group.Shard })...); err != nil {
		return err
	}

	now := d.now()

	_, err = d.stopRuns(ctx, tx, slices.Values(ids), now, func(r *run.Run) bool { return r.Cancel(reason, now) })

	return err
}

// ApplyHold stops the open runs that a hold covers, and counts them. Every shard must be locked.
func (d *Dispatcher) ApplyHold(ctx context.Context, tx *postgres.Tx, h *run.Hold, types jobdef.CommandTypes, now time.Time) (int32, error) {
	covered, err := store.OpenRuns(ctx, tx, h.DeviceIDs, h.Labels)
	if err != nil {
		return 0, err
	}

	rules := run.Rules{Holds: []*run.Hold{h}, Types: types}

	// OpenRuns has matched the jobs' labels, so the hold's own stand in for them.
	return d.stopRuns(ctx, tx, maps.Keys(covered), now, func(r *run.Run) bool { return rules.ApplyHolds(r, h.Labels, now) })
}

// ApplyJobChanges takes jobs as they are to be, and stops the open runs that they no longer allow. Their shards must be locked.
func (d *Dispatcher) ApplyJobChanges(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, whyDisabled string, now time.Time) error {
	if len(jobs) == 0 {
		return nil
	}

	// For a fleet, reading every open run is quicker than asking for each device's.
	var deviceIDs []string
	if len(jobs) <= store.BatchSize {
		deviceIDs = devicesOf(jobs)
	}

	jobOfRun, err := store.OpenRuns(ctx, tx, deviceIDs, nil)
	if err != nil {
		return err
	}

	byID := jobdef.ByID(jobs)
	if maps.DeleteFunc(jobOfRun, func(_, jobID int64) bool { return byID[jobID] == nil }); len(jobOfRun) == 0 {
		return nil
	}

	rules, err := store.LoadRules(ctx, tx, d.catalogs, now)
	if err != nil {
		return err
	}

	_, err = d.stopRuns(ctx, tx, maps.Keys(jobOfRun), now, func(r *run.Run) bool {
		return rules.ApplyJobChange(r, byID[r.JobID], whyDisabled, now)
	})

	return err
}

// stopRuns passes each of the runs that exists to stop, and saves and counts those that it stopped.
func (d *Dispatcher) stopRuns(
	ctx context.Context, tx *postgres.Tx, ids iter.Seq[int64], now time.Time, stop func(*run.Run) bool,
) (count int32, err error) {
	for some := range slices.Chunk(slices.Sorted(ids), store.BatchSize) {
		runs, err := store.LoadRuns(ctx, tx, some)
		if err != nil {
			return 0, err
		}

		var stopped []*run.Run

		for _, id := range some {
			if r := runs[id]; r != nil && stop(r) {
				stopped = append(stopped, r)
			}
		}

		if err := d.saveAndWake(ctx, tx, nil, stopped, now); err != nil {
			return 0, err
		}

		count += int32(len(stopped))
	}

	return count, nil
}
