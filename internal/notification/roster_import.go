package notification

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/roster"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ImportRoster replaces the roster with the people in a file.
func (s *Service) ImportRoster(ctx context.Context, request *notificationv1.ImportRosterRequest) (*notificationv1.ImportRosterResponse, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	file, err := rosterfile.Read(ctx, request, current.now.In(current.zone))
	if err != nil {
		return nil, err
	}

	response := &notificationv1.ImportRosterResponse{
		StaffService: s.setup.Staff != nil, Statuses: file.Statuses, InactiveCount: file.InactiveCount, FilteredCount: file.FilteredCount,
	}

	return response, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		// An erasure takes these locks too, so neither it nor a block comes between the check and the write.
		lock := tx.Lock
		if request.GetValidateOnly() {
			lock = tx.LockShared
		}

		for _, name := range []string{store.RosterLock, store.BlocklistLock} {
			if err := lock(ctx, name); err != nil {
				return err
			}
		}

		next, carried, err := compareRoster(ctx, tx, current, file, response)
		if err != nil {
			return err
		}

		response.Conflicts, err = s.findConflicts(ctx, tx, current, next.Entries, carried)

		switch {
		case err != nil:
			return err
		case request.GetValidateOnly():
			excluded, err := s.countLeavers(ctx, tx, next)
			response.ExcludedCount = int32(excluded)

			return err
		case response.GetChanges().GetNeedsConfirmation() && !request.GetConfirmRemovals():
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_REMOVALS_NOT_CONFIRMED,
				"nothing was imported: the file would remove %d of the roster's %d people; it must list the whole staff, so check it, "+
					"and confirm the removals if they are meant", response.GetChanges().GetRemovedCount(), response.GetReplaced().GetPeopleCount())
		default:
			return s.replaceRoster(ctx, tx, next, carried, response)
		}
	})
}

// compareRoster returns the roster and the blocks that the file makes, and puts in the response how it differs from the
// stored one.
func compareRoster(
	ctx context.Context, tx *postgres.Tx, current settings, file *rosterfile.File, response *notificationv1.ImportRosterResponse,
) (next rosterfile.Roster, carried []*notificationv1.BlocklistEntry, err error) {
	erased, err := loadErased(ctx, tx.Client, current)
	if err != nil {
		return next, carried, err
	}

	if next, err = file.Roster(erased); err != nil {
		return next, carried, err
	}

	old, err := store.RosterEntries(ctx, tx)
	if err != nil {
		return next, carried, err
	}

	if carried, response.Blocks, err = findBlocksToCarry(ctx, tx.Client, old, next.Entries); err != nil {
		return next, carried, err
	}

	next.Summary.UploadedAt = timestamppb.New(current.now)

	response.Roster, response.Report, response.Changes = next.Summary, next.Report, rosterfile.Compare(old, next.Entries)
	response.FirstEntries = next.Entries[:min(5, len(next.Entries))]
	response.Replaced, err = roster.Load(ctx, tx.Client)

	return next, carried, err
}

// findConflicts must come before the import excludes anybody.
func (s *Service) findConflicts(
	ctx context.Context, tx *postgres.Tx, current settings, entries []*notificationv1.RosterEntry, carried []*notificationv1.BlocklistEntry,
) ([]*notificationv1.PreparedDayConflict, error) {
	if s.setup.Staff != nil {
		return nil, nil
	}

	days, err := roster.PreparedDays(ctx, tx.Client, current.today(), current.LeapDay)
	if err != nil {
		return nil, err
	}

	blocked, err := loadBlocklist(ctx, tx.Client)
	for _, entry := range carried {
		blocked[entry.GetEmail()] = true
	}

	return rosterfile.Conflicts(days, entries, blocked), err
}

func (s *Service) replaceRoster(
	ctx context.Context, tx *postgres.Tx, next rosterfile.Roster, carried []*notificationv1.BlocklistEntry, response *notificationv1.ImportRosterResponse,
) error {
	if err := roster.Replace(ctx, tx, next); err != nil {
		return err
	}

	if err := s.carryBlocks(ctx, tx, carried); err != nil {
		return err
	}

	excluded, err := s.excludeLeavers(ctx, tx)
	if err != nil {
		return err
	}

	response.ExcludedCount = int32(excluded)

	tx.Notify(tickTopic)

	change := audit.Change{Resource: rosterResource(next.Summary), After: next.Summary}
	if response.GetReplaced() != nil {
		change.Before = response.GetReplaced()
	}

	return audit.Record(ctx, tx, s.now(), "ImportRoster", change)
}
