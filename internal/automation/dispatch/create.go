package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CreateManualRuns creates a run for each of the jobs, whose shards must be locked, and sets their LastRunAt.
func (d *Dispatcher) CreateManualRuns(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) ([]*run.Run, error) {
	return d.CreateManualRunsDueAt(ctx, tx, jobs, slices.Repeat([]time.Time{now}, len(jobs)), now)
}

// CreateManualRunsDueAt is CreateManualRuns for commands that may have fallen due earlier, each at its time in dueAt.
func (d *Dispatcher) CreateManualRunsDueAt(
	ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, dueAt []time.Time, now time.Time,
) ([]*run.Run, error) {
	state, err := store.ReadForManualRuns(ctx, tx, d.catalogs, jobs, now, clock.Doubt(d.clock, now))
	if err != nil {
		return nil, err
	}

	runs := make([]*run.Run, len(jobs))

	for i, job := range jobs {
		runs[i] = state.Devices[job.DeviceID].NewManual(job, state.Latest[i], state.Rules, now)
		runs[i].CountLatenessFrom(dueAt[i], now)
		job.LastRunAt = &runs[i].ScheduledAt
	}

	store.AdvanceJobs(tx, jobs)

	return runs, d.saveAndWake(ctx, tx, changes{runs: runs}, now)
}

// CreateDueRuns creates the runs of the jobs' occurrences that are due but that the leader has not come to. Call it
// before the jobs are changed, so that the change drops none silently. Their shards must be locked.
func (d *Dispatcher) CreateDueRuns(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) error {
	byID := jobdef.ByID(jobs)

	_, err := d.createRuns(ctx, tx, jobdef.DeviceIDs(jobs...), now, func(j *run.DueJob) bool { return byID[j.ID] != nil })

	return err
}

// createRuns creates the runs of the devices' due jobs, and sends nothing. It skips a job unless accept returns true.
// It returns how many occurrences were missed.
func (d *Dispatcher) createRuns(
	ctx context.Context, tx *postgres.Tx, deviceIDs []string, now time.Time, accept func(*run.DueJob) bool,
) (missed int64, err error) {
	for size := store.BatchSize; len(deviceIDs) > 0; {
		some := deviceIDs[:min(size, len(deviceIDs))]

		b, err := d.readBatch(ctx, tx, some, nil, now)
		if err == nil {
			for _, device := range b.devices {
				device.due = list.Filter(device.due, accept)
			}

			err = b.createDueRuns(ctx, (*run.Device).CreateRuns)
		}

		if errors.Is(err, store.ErrTooManyRows) {
			size = len(some) / 2

			continue
		}

		if err != nil {
			return 0, err
		}

		all := b.contents()
		if err := d.saveAndWake(ctx, tx, all, now); err != nil {
			return 0, err
		}

		for _, r := range all.runs {
			missed += r.MissedCount
		}

		// A full batch leaves its last devices, or some of one's jobs, for the next.
		deviceIDs = deviceIDs[len(list.Filter(b.devices, func(d *device) bool { return !d.unfinished })):]
	}

	return missed, nil
}
