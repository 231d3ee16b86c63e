package automation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Dispatch does one batch of what is due in a shard. It returns when to call it again, or zero if nothing is to
// come. Calls for one shard must not overlap.
func (s *Service) Dispatch(ctx context.Context, shard int16) (time.Time, error) {
	now := s.now()

	var (
		due  []string
		next *time.Time
	)

	batch := &pgx.Batch{}
	batch.Queue(probeIndexesOnly)
	collectColumn(batch.Queue(selectDueDevices, shard, now, s.shelves[shard].devices(now), batchDevices), &due)
	batch.Queue(selectNextDue, shard, now).QueryRow(func(row pgx.Row) error { return row.Scan(&next) })

	if err := s.db.Send(ctx, batch); err != nil {
		return time.Time{}, err
	}

	switch {
	case len(due) > 0:
		return now, s.visitOrShelve(ctx, shard, distinct(due))
	case next != nil:
		return *next, nil
	default:
		return time.Time{}, nil
	}
}

// visitOrShelve keeps one bad row from stalling its shard: it halves a batch that fails until it has the device at
// fault alone, and sets that one aside for a while.
func (s *Service) visitOrShelve(ctx context.Context, shard int16, ids []string) error {
	blameless := true

	err := s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := lockShards(ctx, tx, shard); err != nil {
			return err
		}

		blameless = false

		return s.visit(ctx, tx, ids)
	})

	switch {
	case err == nil || blameless || ctx.Err() != nil || postgres.Unavailable(err):
		return err
	case len(ids) > 1:
		return errors.Join(s.visitOrShelve(ctx, shard, ids[:len(ids)/2]), s.visitOrShelve(ctx, shard, ids[len(ids)/2:]))
	default:
		s.shelves[shard].add(ids[0], s.now())

		return fmt.Errorf("device %s is set aside for %s: %w", ids[0], shelfTime, err)
	}
}

// visit advances as many of the devices as fit a batch. The rest stay due.
func (s *Service) visit(ctx context.Context, tx *postgres.Tx, ids []string) error {
	now := s.now()

	devices, err := loadDevices(ctx, tx, ids, now)
	if err != nil {
		return err
	}

	var jobs []*dueJob
	for _, d := range devices {
		jobs = append(jobs, d.due...)
	}

	rules, err := s.loadRules(ctx, tx, oldestDue(jobs, now))
	if err != nil {
		return err
	}

	var runs []*run

	for _, d := range devices {
		d.advance(rules, now)

		if runs = append(runs, d.runs...); len(runs) >= batchRows {
			break
		}
	}

	return s.save(ctx, tx, jobs, runs, now)
}

func oldestDue(jobs []*dueJob, now time.Time) time.Time {
	oldest := &now
	for _, job := range jobs {
		oldest = earliest(oldest, job.NextRunAt)
	}

	return *oldest
}
