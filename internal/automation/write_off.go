package automation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// These two methods are for a database that has gone back in time, while no replica serves it.

const writtenOff = "the database was restored from a backup, and this may have been sent since that was taken"

// WriteOffRuns ends every open run with its outcome unknown, and counts them.
func (s *Service) WriteOffRuns(ctx context.Context) (count int32, err error) {
	open, now := map[int64]int64{}, s.now()

	batch := lockingShards(everyShard()...)
	postgres.CollectPairs(batch.Queue(selectOpenRunsWithLabels, nil), open)

	err = s.db.TxStarting(ctx, batch, func(tx *postgres.Tx) (err error) {
		count, err = s.stopRuns(ctx, tx, slices.Collect(maps.Keys(open)), now, func(r *run) bool {
			if r.stop(codeRestored, writtenOff, now); r.inFlight() {
				r.timeOut(now)
			}

			r.OutcomeUnknown = r.Status == jobrun.StatusFailed

			return true
		})

		return err
	})

	return count, err
}

// WriteOffOccurrences gives each job that is due one MISSED run, with its outcome unknown, for all its occurrences
// up to now, and counts those.
func (s *Service) WriteOffOccurrences(ctx context.Context) (count int64, err error) {
	now := s.now()

	for _, shard := range everyShard() {
		for more := true; more; {
			err := s.db.TxStarting(ctx, lockingShards(shard), func(tx *postgres.Tx) error {
				jobs, runs, err := s.missDue(ctx, tx, shard, now)
				if more = len(jobs) > 0; err != nil {
					return err
				}

				for _, r := range list.Filter(runs, func(r *run) bool { return r.MissedCount > 0 }) {
					r.ErrorMessage, r.OutcomeUnknown = writtenOff, true
					count += r.MissedCount
				}

				return s.save(ctx, tx, jobs, runs, now)
			})
			if err != nil {
				return 0, err
			}
		}
	}

	return count, nil
}

// missDue opens a batch of a locked shard's due jobs as if they had no room for a backlog.
func (s *Service) missDue(ctx context.Context, tx *postgres.Tx, shard int16, now time.Time) (jobs []*dueJob, runs []*run, err error) {
	var devices []string

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(selectDueDevices, shard, now, []string{}, batchDevices), &devices)

	if err := tx.Send(ctx, batch); err != nil {
		return nil, nil, err
	}

	batch = &pgx.Batch{}
	postgres.Collect(batch.Queue(selectDueJobs, batchDevices, list.Distinct(devices), now), &jobs, dueJobFields)

	loaded, err := s.loadRules(ctx, tx, batch, now)
	if err != nil {
		return nil, nil, err
	}

	for _, job := range jobs {
		arrears := job.arrears()
		arrears.backlog = 0

		runs = append(runs, job.open(arrears.through(now), loaded.types, now)...)

	}

	return jobs, runs, nil
}
