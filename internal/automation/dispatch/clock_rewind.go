package dispatch

import (
	"context"
	"errors"
	"slices"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Rewind brings back the runs, jobs and activities that are dated in the future (run/clock_rewind.go). The runs come first,
// since a stop may be waiting behind one.
func (d *Dispatcher) Rewind(ctx context.Context) error {
	now := d.now()

	found, err := store.FindPostdated(ctx, d.db, now)
	if err != nil {
		return err
	}

	shardOfRow := func(row *store.ShardRow) int16 { return row.Shard }

	err = errors.Join(
		inShardBatches(ctx, d.db, found.Runs, shardOfRow, d.rewindRuns),
		inShardBatches(ctx, d.db, found.Jobs, shardOfRow, d.rewindJobs),
		inShardBatches(ctx, d.db, found.DeviceIDs, store.ShardOf, d.rewindStates))

	// A stop's close may rightly wait for hours, so its own date is no sign of a wrong clock.
	if !d.clock.LastJump().Recent(now) && len(found.DeviceIDs) == 0 {
		return err
	}

	return errors.Join(err, inShardBatches(ctx, d.db, found.Runs, shardOfRow, d.paceAgain), d.wakeLines(ctx))
}

// wakeLines has the leader work out afresh when each group has room.
func (d *Dispatcher) wakeLines(ctx context.Context) error {
	return store.LinesTx(ctx, d.db, func(tx *postgres.Tx) error {
		store.WakeLimit(tx, 0, d.now())

		return nil
	})
}

// inShardBatches gives each batch a transaction that has its shard locked. One that fails keeps no other back.
func inShardBatches[Item any](
	ctx context.Context, db *postgres.DB, items []Item, shardOf func(Item) int16, work func(context.Context, *postgres.Tx, []Item) error,
) (failures error) {
	for _, shard := range store.AllShards() {
		for some := range slices.Chunk(list.Filter(items, func(item Item) bool { return shardOf(item) == shard }), store.BatchSize) {
			failures = errors.Join(failures, store.ShardTx(ctx, db, []int16{shard}, func(tx *postgres.Tx) error {
				tx.Notify(store.Topic(shard))

				return work(ctx, tx, some)
			}))
		}
	}

	return failures
}

func idsOfRows(rows []*store.ShardRow) []int64 {
	return list.Map(rows, func(row *store.ShardRow) int64 { return row.ID })
}

func (d *Dispatcher) rewindRuns(ctx context.Context, tx *postgres.Tx, rows []*store.ShardRow) error {
	now := d.now()
	store.RewindCreation(tx, idsOfRows(rows), now)

	var attempted []*run.Run

	err := d.changeEach(ctx, tx, idsOfRows(rows), now, func(r *run.Run) {
		if r.Open() || r.WakeAt != nil {
			r.Rewind(now)
		}

		if r.Changed && r.Attempt > 0 {
			attempted = append(attempted, r)
		}
	})
	if err != nil {
		return err
	}

	return d.writePlaces(ctx, tx, devicesOfRuns(attempted), now)
}

func (d *Dispatcher) paceAgain(ctx context.Context, tx *postgres.Tx, rows []*store.ShardRow) error {
	return d.changeEach(ctx, tx, idsOfRows(rows), d.now(), (*run.Run).PaceAgain)
}

func (d *Dispatcher) rewindJobs(ctx context.Context, tx *postgres.Tx, rows []*store.ShardRow) error {
	catalog, err := d.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return err
	}

	stored, err := store.LockJobsToRewind(ctx, tx, idsOfRows(rows))
	if err != nil {
		return err
	}

	now := d.now()
	doubt := clock.Doubt(d.clock, now)

	jobs := list.Map(stored, func(job *jobdef.Job) *run.PostdatedJob { return run.NewPostdatedJob(job, doubt, now) })
	jobs = list.Filter(jobs, func(job *run.PostdatedJob) bool { return job != nil })

	if err := store.ReadUnsentCodes(ctx, tx, jobs, now); err != nil {
		return err
	}

	if jobs = list.Filter(jobs, func(job *run.PostdatedJob) bool { return job.Rewinds(catalog.Types, doubt, now) }); len(jobs) > 0 {
		store.RewindJobs(tx, jobs)
		tx.AfterCommit(func() { d.logger.Warn("the clock has been put back, and jobs with it", "jobs", len(jobs)) })
	}

	return nil
}

// rewindStates waits until the clock has stayed put, since an activity that ends too soon gets no stop.
func (d *Dispatcher) rewindStates(ctx context.Context, tx *postgres.Tx, deviceIDs []string) error {
	now := d.now()
	if clock.Doubt(d.clock, now).Behind() {
		return nil
	}

	devices, types, err := store.LoadStates(ctx, tx, d.catalogs, deviceIDs)
	if err != nil {
		return err
	}

	for _, device := range devices {
		device.Rewind(types, now)
	}

	err = d.saveStates(ctx, tx, devices, now)
	store.RewindLastSeen(tx, deviceIDs, now)

	return err
}
