package dispatch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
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

	return d.changeEach(ctx, tx, ids, now, func(r *run.Run) { r.Cancel(reason, now) })
}

// ApplyJobChanges takes up to store.BatchSize jobs as they are to be, and stops the open runs that they no longer allow.
// Their shards must be locked.
func (d *Dispatcher) ApplyJobChanges(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) error {
	catalog, err := d.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return err
	}

	devices, err := store.LoadDevices(ctx, tx, jobdef.DeviceIDs(jobs...))
	if err != nil {
		return err
	}

	holds, err := store.LoadHolds(ctx, tx, devices, store.LabelsOf(jobs...), now, clock.Doubt(d.clock, now))
	if err != nil {
		return err
	}

	byID := jobdef.ByID(jobs)

	return d.changeRunsOfJobs(ctx, tx, jobs, now, func(r *run.Run) {
		job := byID[r.JobID]
		r.ApplyJobChange(job, catalog.Types, now)

		// Its window may now open before the end of a hold that had spared it.
		devices[r.DeviceID].ApplyHolds(r, run.Source{Labels: job.Labels, Direct: job.OneOff}, holds, now)
	})
}

// ApplyJobDeletions is ApplyJobChanges for jobs that are to be deleted.
func (d *Dispatcher) ApplyJobDeletions(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) error {
	return d.changeRunsOfJobs(ctx, tx, jobs, now, func(r *run.Run) { r.ApplyJobDeletion(now) })
}

func (d *Dispatcher) changeRunsOfJobs(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time, change func(*run.Run)) error {
	open, err := store.OpenRunsOfDevices(ctx, tx, jobdef.DeviceIDs(jobs...))
	if err != nil {
		return err
	}

	byID := jobdef.ByID(jobs)

	return d.changeEach(ctx, tx, idsOfOpen(list.Filter(open, func(r *store.OpenRun) bool { return byID[r.JobID] != nil })), now, change)
}

// ApplyDeviceChanges comes last in a transaction that has written devices. It locks their shards, ends the runs of those
// that are retired, and brings the others under the holds and the limits on their labels. For many it may return store.ErrImporting.
func (d *Dispatcher) ApplyDeviceChanges(ctx context.Context, tx *postgres.Tx, deviceIDs []string) error {
	if err := store.LockShards(ctx, tx, store.ShardsOf(deviceIDs)...); err != nil {
		return err
	}

	now := d.now()

	err := store.InChunks(ctx, tx, deviceIDs, func(some []string) error {
		store.TakeBack(tx, some)

		retired, err := store.RetiredByDevice(ctx, tx, some, nil)
		if err != nil {
			return err
		}

		open, err := store.OpenRunsOfDevices(ctx, tx, list.Filter(some, func(id string) bool { return retired[id] }))
		if err != nil {
			return err
		}

		if err := d.changeEach(ctx, tx, idsOfOpen(open), now, func(r *run.Run) { r.Retire(now) }); err != nil {
			return err
		}

		return d.regroup(ctx, tx, some, now)
	})
	if err != nil {
		return err
	}

	return d.ExtendHolds(ctx, tx, deviceIDs, now)
}

// ApplySafety is for a command type that has become safe, or has ceased to be. It locks every shard, and may return
// store.ErrImporting.
func (d *Dispatcher) ApplySafety(ctx context.Context, tx *postgres.Tx, commandType string, safe bool) error {
	if err := store.LockShards(ctx, tx, store.AllShards()...); err != nil {
		return err
	}

	now := d.now()

	open, err := store.OpenRunsOfType(ctx, tx, commandType)
	if err != nil {
		return err
	}

	return store.InChunks(ctx, tx, open, func(some []*store.OpenRun) error {
		sources, labels := map[int64]run.Source{}, store.JobLabels{}
		for _, r := range some {
			sources[r.ID] = r.Source
			labels.Add(r.DeviceID, r.Source.Labels)
		}

		devices, err := store.LoadDevices(ctx, tx, devicesOfOpen(some))
		if err != nil {
			return err
		}

		holds, err := store.LoadHolds(ctx, tx, devices, labels, now, clock.Doubt(d.clock, now))
		if err != nil {
			return err
		}

		return d.changeEach(ctx, tx, slices.Collect(maps.Keys(sources)), now, func(r *run.Run) {
			devices[r.DeviceID].SetSafe(r, safe, sources[r.ID], holds, now)
		})
	})
}

// changeEach passes each of the runs that exists to change, and saves what that does to it.
func (d *Dispatcher) changeEach(ctx context.Context, tx *postgres.Tx, ids []int64, now time.Time, change func(*run.Run)) error {
	for some := range slices.Chunk(slices.Sorted(slices.Values(ids)), store.BatchSize) {
		byID, err := store.LoadRuns(ctx, tx, some)
		if err != nil {
			return err
		}

		runs := inOrder(byID)
		for _, r := range runs {
			change(r)
		}

		if err := d.saveAndWake(ctx, tx, changes{runs: runs}, now); err != nil {
			return err
		}
	}

	return nil
}

func idsOfOpen(runs []*store.OpenRun) []int64 {
	return list.Map(runs, func(r *store.OpenRun) int64 { return r.ID })
}

func devicesOfOpen(runs []*store.OpenRun) []string {
	return list.Distinct(list.Map(runs, func(r *store.OpenRun) string { return r.DeviceID }))
}
