package automation

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/automation/usage"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// PurgeUsage deletes the usage that is past its own retention, and that ended before the runs' cutoff too.
func (s *Service) PurgeUsage(ctx context.Context, runsCutoff time.Time) error {
	cutoff := clock.Earliest(s.clock).AddDate(-usage.RetentionYears, 0, 0)
	if runsCutoff.Before(cutoff) {
		cutoff = runsCutoff
	}

	return store.PurgeUsage(ctx, s.db, cutoff)
}

// RewindUsage follows Rewind, and like it waits until the clock has stayed put.
func (s *Service) RewindUsage(ctx context.Context) error {
	now := s.now()
	if s.doubt(now).Behind() {
		return nil
	}

	return store.RewindUsage(ctx, s.db, now, now.Add(schedule.Slack))
}

// BackfillUsage records the usage of one batch of the runs that an earlier release has stored. It returns when to call it
// again, or zero if none is left. The stops come last, since ids do not tell the order in which runs were sent.
func (s *Service) BackfillUsage(ctx context.Context) (time.Time, error) {
	progress, err := s.db.UsageBackfill.Query().First(ctx)
	if err != nil {
		return time.Time{}, ent.MaskNotFound(err)
	}

	ids, err := s.db.JobRun.Query().Where(jobrun.IDGT(progress.AfterRunID)).Order(jobrun.ByID()).Limit(store.BatchSize).IDs(ctx)

	switch {
	case err != nil:
		return time.Time{}, err
	case len(ids) == 0 && progress.Stops:
		return time.Time{}, s.db.UsageBackfill.DeleteOne(progress).Exec(ctx)
	case len(ids) == 0:
		return s.now(), progress.Update().SetStops(true).SetAfterRunID(0).Exec(ctx)
	}

	if err := s.recordPastUsage(ctx, ids, progress.Stops); err != nil {
		return time.Time{}, err
	}

	return s.now(), progress.Update().SetAfterRunID(ids[len(ids)-1]).Exec(ctx)
}

func (s *Service) recordPastUsage(ctx context.Context, ids []int64, stops bool) error {
	catalog, err := s.catalogs.Read(ctx, s.db)
	if err != nil {
		return err
	}

	groups, err := store.GroupByShard(ctx, s.db, ids)
	if err != nil {
		return err
	}

	record := func(tx *postgres.Tx, runs map[int64]*run.Run) error {
		var changes usage.Changes

		for _, r := range runs {
			if catalog.Types.Safe(r.CommandType) == stops {
				r.AddPastUsage(&changes, catalog.Types)
			}
		}

		store.SaveUsage(tx, changes)

		return nil
	}

	for _, group := range groups {
		err := store.RunsTx(ctx, s.db, group.Shard, group.IDs, record)

		// A row that cannot be read must not keep the others out.
		if store.Unreadable(err) {
			for _, id := range group.IDs {
				if err := store.RunsTx(ctx, s.db, group.Shard, []int64{id}, record); err != nil && !store.Unreadable(err) {
					return err
				}
			}
		} else if err != nil {
			return err
		}
	}

	return nil
}
