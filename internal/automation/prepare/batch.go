package prepare

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// batchSize is small, since any other command of the shard waits for the batch.
const batchSize = 1000

// batch is what the leader remembers of a stored preparation.
type batch struct {
	instant time.Time
	catalog *store.Catalog
	// stage has the preparation's id as its key, and an event for each of the commands.
	stage    eventlog.Stage
	commands []command
	// advanceAt is when its jobs are to be moved on, once it is published.
	advanceAt time.Time
}

type command struct {
	deviceID   string
	runID      int64
	ackTimeout time.Duration
	job        store.FiredJob
}

func (b *batch) tooLate(now time.Time) bool {
	return now.Sub(b.instant) > maxDelay
}

// prepareBatch takes the shards in turn, and reports whether it found jobs to look at.
func (p *Preparer) prepareBatch(ctx context.Context, b *burst) (found bool, err error) {
	for range store.Shards {
		shard := b.next
		if b.next = (shard + 1) % store.Shards; b.done[shard] {
			continue
		}

		err := p.afterHolds(ctx, shard, func(tx *postgres.Tx) error {
			jobs, err := store.JobsDueAt(ctx, tx, shard, b.instant, b.after[shard], batchSize)
			if err != nil {
				return err
			}

			if found, b.done[shard] = len(jobs) > 0, len(jobs) < batchSize; !found {
				return nil
			}

			// Jobs that fail are not tried again. The ordinary pass knows how to set a bad one aside.
			b.after[shard] = jobs[len(jobs)-1].ID

			return p.prepare(ctx, tx, b, shard, jobs)
		})
		if errors.Is(err, store.ErrTooManyRows) {
			return true, nil
		}

		if found || err != nil {
			return found, err
		}
	}

	return false, nil
}

// prepare stores the commands of those of the jobs whose devices get that one command, and nothing else happens to.
func (p *Preparer) prepare(ctx context.Context, tx *postgres.Tx, b *burst, shard int16, jobs []*store.DeviceJob) error {
	deviceIDs := list.Distinct(list.Map(jobs, func(j *store.DeviceJob) string { return j.DeviceID }))

	decision, err := p.config.Decide(ctx, tx, deviceIDs, b.gate, b.instant)
	if err != nil {
		return err
	}

	rows, fired := make(map[int64]store.JobRow, len(jobs)), make(map[int64]store.FiredJob, len(jobs))

	for _, job := range jobs {
		rows[job.ID] = job.JobRow
	}

	for _, job := range decision.Jobs {
		if row, found := rows[job.ID]; found {
			fired[job.ID] = store.FiredJob{JobRow: row, NextRunAt: job.NextRunAt}
		}
	}

	var runs []*run.Run

	for _, d := range decision.Devices {
		if len(d.Runs) == 1 && !d.Changed && canGoAhead(d.Runs[0], b.instant) && fired[d.Runs[0].JobID].ID != 0 {
			runs = append(runs, d.Runs[0])
		}
	}

	if len(runs) == 0 {
		return nil
	}

	// They may still have runs of a stale preparation.
	store.TakeBack(tx, list.Map(runs, func(r *run.Run) string { return r.DeviceID }))

	id, err := store.InsertPreparation(ctx, tx, shard, runs)
	if err != nil {
		return err
	}

	prepared := &batch{instant: b.instant, catalog: decision.Catalog, commands: list.Map(runs, func(r *run.Run) command {
		return command{deviceID: r.DeviceID, runID: r.ID, ackTimeout: r.AckTimeout, job: fired[r.JobID]}
	})}

	tx.AfterCommit(func() { p.shards[shard].add(prepared) })

	prepared.stage, err = eventlog.StageEvents(tx, id, b.instant, run.Events(runs, b.instant))

	return err
}

// canGoAhead leaves out a command that expires soon. A burst's prepared attempts all begin at once and then queue for their
// receivers, whereas the ordinary pass begins each as it comes to it.
func canGoAhead(r *run.Run, instant time.Time) bool {
	return r.ScheduledAt.Equal(instant) && r.StillWanted(instant.Add(schedule.AllowedDrift))
}
