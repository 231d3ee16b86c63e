package dispatch

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// WriteOffRuns ends every open run but the commands of holds, with its outcome unknown, and counts them.
func (d *Dispatcher) WriteOffRuns(ctx context.Context) (count int32, err error) {
	now := d.now()

	err = store.ShardTx(ctx, d.db, store.AllShards(), func(tx *postgres.Tx) error {
		open, err := store.OpenRunsOfType(ctx, tx, "")
		if err != nil {
			return err
		}

		devices, types, err := store.LoadStates(ctx, tx, d.catalogs, devicesOfOpen(open))
		if err != nil {
			return err
		}

		err = d.changeEach(ctx, tx, idsOfOpen(open), now, func(r *run.Run) {
			if devices[r.DeviceID].WriteOff(r, types, now) {
				count++
			}
		})
		if err != nil {
			return err
		}

		return d.saveStates(ctx, tx, devices, now)
	})

	return count, err
}

// WriteOffOccurrences gives each job that is due one MISSED run, with its outcome unknown, for all its occurrences
// up to now, and counts those. Call it after WriteOffRuns.
func (d *Dispatcher) WriteOffOccurrences(ctx context.Context) (count int64, err error) {
	now := d.now()

	writeOff := func(j *run.DueJob) bool {
		j.WrittenOff = true

		return true
	}

	for _, shard := range store.AllShards() {
		for more := true; more; {
			err := store.ShardTx(ctx, d.db, []int16{shard}, func(tx *postgres.Tx) error {
				work, err := store.FindWork(ctx, tx, shard, nil, store.Period{}, time.Time{}, now)
				if err != nil {
					return err
				}

				missed, err := d.createRuns(ctx, tx, list.Distinct(work.DueDevices), now, writeOff)
				count, more = count+missed, len(work.DueDevices) > 0

				return err
			})
			if err != nil {
				return 0, err
			}
		}
	}

	return count, nil
}

// StopAfterRestore creates the runs of run.Device's StopsAfterRestore, for what has been written off since an instant, and counts them.
// Each is a new run, since a receiver that has seen the old key would answer without acting. Call it after WriteOffOccurrences.
func (d *Dispatcher) StopAfterRestore(ctx context.Context, since time.Time) (count int, err error) {
	err = store.ShardTx(ctx, d.db, store.AllShards(), func(tx *postgres.Tx) error {
		now := d.now()

		active, err := store.ActiveDevices(ctx, tx, now)
		if err != nil {
			return err
		}

		for some := range slices.Chunk(active, store.BatchSize) {
			stops, err := d.storeStops(ctx, tx, some, since, now)
			if err != nil {
				return err
			}

			// Nobody knows how soon a server will be started.
			for _, job := range stops {
				job.MaxLateness = new(time.Duration(0))
			}

			if _, err := d.CreateManualRuns(ctx, tx, stops, now); err != nil {
				return err
			}

			count += len(stops)
		}

		return nil
	})

	return count, err
}

// storeStops returns the jobs that are to stop some devices, and stores those that are new.
func (d *Dispatcher) storeStops(ctx context.Context, tx *postgres.Tx, deviceIDs []string, since, now time.Time) (stops []*jobdef.Job, err error) {
	devices, types, err := store.LoadStates(ctx, tx, d.catalogs, deviceIDs)
	if err != nil {
		return nil, err
	}

	jobs, err := store.SafeJobsWrittenOff(ctx, tx, deviceIDs, since)
	if err != nil {
		return nil, err
	}

	writtenOff := map[string][]*jobdef.Job{}
	for _, job := range jobs {
		writtenOff[job.DeviceID] = append(writtenOff[job.DeviceID], job)
	}

	for _, id := range deviceIDs {
		stops = append(stops, devices[id].StopsAfterRestore(writtenOff[id], types, now)...)
	}

	return stops, store.InsertJobs(ctx, tx, list.Filter(stops, func(job *jobdef.Job) bool { return job.ID == 0 })...)
}
