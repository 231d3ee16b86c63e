package automation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Dispatch does one batch of what is due in a shard. It returns when to call it again, or zero if nothing is to
// come. Calls for one shard must not overlap.
func (s *Service) Dispatch(ctx context.Context, shard int16) (time.Time, error) {
	now := s.now()

	var (
		woken []*wokenRun
		due   []string
		next  *time.Time
	)

	shelved := s.shelves[shard].devices(now)

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectWokenRuns, shard, now, shelved, batchDevices), &woken,
		func(r *wokenRun) []any { return []any{&r.deviceID, &r.id} })
	postgres.CollectColumn(batch.Queue(selectDueDevices, shard, now, shelved, batchDevices), &due)
	postgres.CollectRow(batch.Queue(selectNextDue, shard, now), &next)

	if err := s.db.Send(ctx, batch); err != nil {
		return time.Time{}, err
	}

	s.rush.note(shard, len(due) == batchDevices, now)

	devices := list.Distinct(append(list.Map(woken, func(r *wokenRun) string { return r.deviceID }), due...))

	switch {
	case len(devices) > 0:
		return now, s.visitOrShelve(ctx, shard, devices, woken)
	case next != nil:
		return *next, nil
	default:
		return time.Time{}, nil
	}
}

// visitOrShelve halves a batch that is too large, and leaves the rest due. It keeps one bad row from stalling its
// shard: it halves a batch that fails until it has the device at fault alone, and sets that one aside for a while.
func (s *Service) visitOrShelve(ctx context.Context, shard int16, devices []string, woken []*wokenRun) error {
	blameless := true

	err := s.db.TxStarting(ctx, lockingShards(shard), func(tx *postgres.Tx) (err error) {
		blameless = false

		defer apierror.Catch(&err)

		return s.dispatch(ctx, tx, devices, woken)
	})

	first, second := devices[:len(devices)/2], devices[len(devices)/2:]

	switch {
	case err == nil || blameless || ctx.Err() != nil || postgres.Unavailable(err):
		return err
	case errors.Is(err, errTooManyRows):
		return s.visitOrShelve(ctx, shard, first, woken)
	case len(devices) > 1:
		return errors.Join(s.visitOrShelve(ctx, shard, first, woken), s.visitOrShelve(ctx, shard, second, woken))
	default:
		s.shelves[shard].add(devices[0], s.now())

		return fmt.Errorf("device %s is set aside for %s: %w", devices[0], shelfTime, err)
	}
}

// dispatch brings devices up to now: it ends what is over, opens what is due, and sends each at most one command.
func (s *Service) dispatch(ctx context.Context, tx *postgres.Tx, devices []string, woken []*wokenRun) error {
	v, err := s.beginVisit(ctx, tx, devices, woken, s.now())
	if err != nil {
		return err
	}

	for _, d := range v.devices {
		d.endWhatIsOver(v.now)
	}

	if err := v.openDue(ctx); err != nil {
		return err
	}

	if err := v.sendBest(ctx); err != nil {
		return err
	}

	for _, d := range v.devices {
		if r := d.urgentAttempt(); r != nil {
			s.rush.callOff(r.deadline())
		}
	}

	jobs, runs := v.touched()
	for _, r := range runs {
		r.setAlarm(v.now)
	}

	return s.save(ctx, tx, jobs, runs, v.now)
}
