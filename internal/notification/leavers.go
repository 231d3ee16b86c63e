package notification

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// idsPerStatement stays well under PostgreSQL's limit on parameters.
const idsPerStatement = 5000

// excludeLeavers excludes the pending people whom the roster no longer has on their day, and counts them. It never waits
// for an upload. It takes store.DecisionLock only if it finds somebody.
func (s *Service) excludeLeavers(ctx context.Context, tx *postgres.Tx) (int, error) {
	ids, err := s.findLeavers(ctx, tx, nil, func(date time.Time) ([]string, bool, error) {
		return store.RosterAddressesOn(ctx, tx, date, rosterfile.MayTakeLeapDay(date))
	})
	if err != nil {
		return 0, err
	}

	return excludeRemoved(ctx, tx, ids)
}

func excludeRemoved(ctx context.Context, tx *postgres.Tx, ids []int64) (int, error) {
	if len(ids) == 0 {
		return 0, nil
	}

	if err := tx.Lock(ctx, store.DecisionLock); err != nil {
		return 0, err
	}

	total := 0

	for batch := range slices.Chunk(ids, idsPerStatement) {
		count, err := excludePending(ctx, tx, recipient.And(recipient.IDIn(batch...), onOpenDay()), exclusion.Removed)
		if err != nil {
			return 0, err
		}

		total += count
	}

	return total, nil
}

// countLeavers says how many people excludeLeavers would exclude if next were the roster.
func (s *Service) countLeavers(ctx context.Context, tx *postgres.Tx, next rosterfile.Roster) (int, error) {
	ids, err := s.findLeavers(ctx, tx, new(next.Summary.GetUploadedAt().AsTime()), func(date time.Time) ([]string, bool, error) {
		return rosterfile.AddressesOn(next.Entries, date), true, nil
	})

	return len(ids), err
}

// findLeavers reads the days before the roster, so that no day is held against a roster older than its own.
func (s *Service) findLeavers(
	ctx context.Context, tx *postgres.Tx, uploadedAt *time.Time, addressesOn func(time.Time) (addresses []string, hasRoster bool, err error),
) (ids []int64, err error) {
	if s.setup.Staff != nil {
		return nil, nil
	}

	days, err := store.PendingAddresses(ctx, tx, uploadedAt)
	if err != nil {
		return nil, err
	}

	for date, pending := range days {
		addresses, hasRoster, err := addressesOn(date)
		if err != nil || !hasRoster {
			return nil, err
		}

		ids = append(ids, rosterfile.Leavers(pending, addresses)...)
	}

	return ids, nil
}
