package alert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/list"
)

// A check that is slow, as in a storm, rests for some times as long as it took, so that it takes little from dispatch.
const (
	restFactor = 20
	maxRest    = 10 * time.Second
)

// maxPause is more than lies between the beginnings of two passes, unless the database or the leader was away.
const maxPause = 15 * time.Second

// Check finds the items of a cause.
type Check struct {
	Cause cause.Cause
	// Find returns all that are in trouble now, given those that are open. The others resolve. If the cause's items are
	// reported, it has only to leave out the open ones whose trouble is over.
	Find func(ctx context.Context, open []cause.Item) ([]cause.Item, error)
}

type pacedCheck struct {
	Check

	// restsUntil is by the machine's clock.
	restsUntil time.Time
}

// AddChecks must be called before the first pass. A cause has at most one.
func (s *Service) AddChecks(checks ...Check) {
	for _, check := range checks {
		s.checks = append(s.checks, &pacedCheck{Check: check})
	}
}

// Pass is the leader's loop, which the scheduler's poll repeats every 2 s. A cause that fails delays no other.
func (s *Service) Pass(ctx context.Context) (time.Time, error) {
	reported, err := s.reportedCauses(ctx)
	if err != nil {
		return time.Time{}, err
	}

	if time.Since(s.passedAt) > maxPause {
		s.runningSince = s.clock.Now()
	}

	s.passedAt = time.Now()

	return time.Time{}, s.pass(ctx, reported, s.passedAt)
}

// Refresh is a pass for a test's clock: no check rests, and no pause counts as an outage.
func (s *Service) Refresh(ctx context.Context) error {
	reported, err := s.reportedCauses(ctx)
	if err != nil {
		return err
	}

	return s.pass(ctx, reported, time.Now().Add(maxRest))
}

func (s *Service) pass(ctx context.Context, reported []cause.Cause, now time.Time) error {
	var failures []error

	note := func(c cause.Cause, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c, err))
		}
	}

	// In the middle of a storm a check would be slow, and outdated.
	var behind []cause.Cause

	for _, c := range reported {
		items, err := s.takeReported(ctx, c)
		if note(c, err); len(items) >= itemBatch {
			behind = append(behind, c)
		}
	}

	open, err := countOpen(ctx, s.db)
	if err != nil {
		return errors.Join(append(failures, err)...)
	}

	for _, check := range s.checks {
		if c := check.Cause; !now.Before(check.restsUntil) && !slices.Contains(behind, c) {
			note(c, s.runCheck(ctx, check, open[c] > 0))
		}
	}

	return errors.Join(failures...)
}

func (s *Service) runCheck(ctx context.Context, check *pacedCheck, hasAlerts bool) (err error) {
	var open []*storedItem

	began := time.Now()

	if hasAlerts {
		if open, err = loadOpenItems(ctx, s.db, check.Cause); err != nil {
			return err
		}
	}

	found, err := check.Find(ctx, list.Map(open, func(item *storedItem) cause.Item { return item.Item }))
	check.restsUntil = time.Now().Add(min(restFactor*time.Since(began), maxRest))

	if err != nil {
		return err
	}

	added, ended := compare(open, list.Map(found, tidy))
	added = list.Filter(added, func(item cause.Item) bool { return item.Grace <= s.clock.Since(s.runningSince).Abs() })

	if added, err = s.withoutAcknowledged(ctx, check.Cause, added); err != nil {
		return err
	}

	// Adding comes first, so that an alert stays open when one item takes the place of another.
	for items := range slices.Chunk(added, itemBatch) {
		if err := s.change(ctx, check.Cause, func(u *update) error { return u.add(ctx, items) }); err != nil {
			return err
		}
	}

	return s.resolveUnlessReported(ctx, check.Cause, ended)
}

// compare returns the found items that are new or have changed, and the open ones that were not found, by key.
func compare(open []*storedItem, found []cause.Item) (added []cause.Item, ended map[string]*storedItem) {
	ended = make(map[string]*storedItem, len(open))
	for _, item := range open {
		ended[item.Key] = item
	}

	for _, item := range found {
		if old := ended[item.Key]; old == nil || old.RecordID != item.RecordID || old.ErrorCode != item.ErrorCode || old.Detail != item.Detail {
			added = append(added, item)
		}
	}

	for _, item := range found {
		delete(ended, item.Key)
	}

	return added, ended
}

// withoutAcknowledged keeps a loss that a check goes on finding from opening again.
func (s *Service) withoutAcknowledged(ctx context.Context, c cause.Cause, items []cause.Item) ([]cause.Item, error) {
	if !c.IsLoss() || len(items) == 0 {
		return items, nil
	}

	acknowledged, err := acknowledgedKeys(ctx, s.db, c)

	return list.Filter(items, func(item cause.Item) bool { return !acknowledged[item.Key] }), err
}

// resolveUnlessReported first takes the reports that came while the check ran. Otherwise an item whose trouble ended and
// began again would resolve, and open a moment later.
func (s *Service) resolveUnlessReported(ctx context.Context, c cause.Cause, ended map[string]*storedItem) error {
	if len(ended) == 0 {
		return nil
	}

	again, err := s.takeReported(ctx, c)
	if err != nil || len(again) >= itemBatch {
		return err
	}

	for _, item := range again {
		delete(ended, item.Key)
	}

	ids := make([]int64, 0, len(ended))
	for _, item := range ended {
		ids = append(ids, item.id)
	}

	slices.Sort(ids)

	for some := range slices.Chunk(ids, itemBatch) {
		if err := s.change(ctx, c, func(u *update) error { return u.resolve(ctx, some, "") }); err != nil {
			return err
		}
	}

	return nil
}
