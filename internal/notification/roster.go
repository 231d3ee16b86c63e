package notification

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	"github.com/dakik-dev/dakik/ent/rosterentry"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// rosterLock is not decisionLock, so that a large upload cannot delay the kill switch. Whoever needs both takes it first.
const rosterLock = "notification/roster"

// GetRoster returns the roster in figures.
func (s *Service) GetRoster(ctx context.Context, _ *notificationv1.GetRosterRequest) (*notificationv1.GetRosterResponse, error) {
	current, err := loadRoster(ctx, s.db.Client)

	return &notificationv1.GetRosterResponse{Roster: current, StaffService: s.setup.Staff != nil}, err
}

// ListRosterEntries lists the roster's people, in the order of their file.
func (s *Service) ListRosterEntries(
	ctx context.Context, request *notificationv1.ListRosterEntriesRequest,
) (*notificationv1.ListRosterEntriesResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	rows, err := s.db.RosterEntry.Query().
		Where(hasWords(request.GetSearch(), rosterentry.FieldName, rosterentry.FieldEmail, rosterentry.FieldTitle, rosterentry.FieldUnit)).
		Where(rosterentry.IDGT(wanted.AfterOr(0))).Order(rosterentry.ByID()).Limit(wanted.Limit()).All(ctx)
	entries, next := page.Fill(wanted, rows, func(row *ent.RosterEntry) int64 { return row.ID }, encodeRosterEntry)

	return &notificationv1.ListRosterEntriesResponse{Entries: entries, NextPageToken: next}, err
}

// DeleteRoster deletes the roster, unless the daily mail depends on it.
func (s *Service) DeleteRoster(ctx context.Context, _ *notificationv1.DeleteRosterRequest) (*notificationv1.DeleteRosterResponse, error) {
	return &notificationv1.DeleteRosterResponse{}, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		deleted, err := clearRoster(ctx, tx)
		if err != nil {
			return err
		}

		if deleted == nil {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "there is no roster")
		}

		current, err := s.lockSettings(ctx, tx)
		if err != nil {
			return err
		}

		if current.Enabled && s.setup.Staff == nil {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_PREREQUISITE_MISSING,
				"the daily mail is enabled, and the roster is its only staff source; switch it off first, or upload another roster")
		}

		return audit.Record(ctx, tx, current.now, "DeleteRoster", audit.Change{Resource: rosterResource(deleted), Before: deleted})
	})
}

// clearRoster takes the lock, and returns the roster that it deleted, or nil.
func clearRoster(ctx context.Context, tx *postgres.Tx) (*notificationv1.Roster, error) {
	if err := tx.Lock(ctx, rosterLock); err != nil {
		return nil, err
	}

	old, err := loadRoster(ctx, tx.Client)
	if err != nil {
		return nil, err
	}

	_, err = tx.Exec(ctx, deleteRoster)

	return old, err
}

// rosterPeople returns those whose day it is. Having no roster is an error, and not an empty day.
func (s *Service) rosterPeople(ctx context.Context, date time.Time) (people []Person, err error) {
	err = s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.LockShared(ctx, rosterLock); err != nil {
			return err
		}

		if exists, err := tx.Roster.Query().Exist(ctx); err != nil || !exists {
			return cmp.Or(err, lacking(notificationv1.Prerequisite_PREREQUISITE_STAFF_SOURCE))
		}

		current, err := s.loadSettings(ctx, tx.Client)
		if err != nil {
			return err
		}

		theirDay := rosterentry.And(rosterentry.Month(int32(date.Month())), rosterentry.Day(int32(date.Day())))
		if standsForLeapDay(date, current.LeapDay) {
			theirDay = rosterentry.Or(theirDay, rosterentry.And(rosterentry.Month(2), rosterentry.Day(29)))
		}

		return tx.RosterEntry.Query().Where(theirDay).Order(rosterentry.ByID()).Limit(MaxPeople+1).
			Select(rosterentry.FieldName, rosterentry.FieldEmail, rosterentry.FieldTitle, rosterentry.FieldUnit).Scan(ctx, &people)
	})

	if len(people) > MaxPeople {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_STAFF_UNAVAILABLE,
			"the roster has more than %d people on %s, the limit for a day", MaxPeople, dateText(date))
	}

	return people, err
}

// standsForLeapDay reports whether date takes the place of a 29 February that its year lacks.
func standsForLeapDay(date time.Time, setting mailsettings.LeapDay) bool {
	// In such a year, Go makes 1 March of it.
	standIn := time.Date(date.Year(), time.February, 29, 0, 0, 0, 0, time.UTC)
	if standIn.Month() == time.February {
		return false
	}

	if setting == mailsettings.LeapDayFebruary28 {
		standIn = standIn.AddDate(0, 0, -1)
	}

	return date.Equal(standIn)
}

// loadRoster returns nil if there is none.
func loadRoster(ctx context.Context, from *ent.Client) (*notificationv1.Roster, error) {
	row, err := from.Roster.Query().Only(ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}

	return &notificationv1.Roster{
		Id: row.ID, PeopleCount: row.PeopleCount, NoAddressCount: row.NoAddressCount, LeapDayCount: row.LeapDayCount,
		UploadedAt: timestamppb.New(row.UploadedAt),
	}, nil
}

func encodeRosterEntry(row *ent.RosterEntry) *notificationv1.RosterEntry {
	return &notificationv1.RosterEntry{Name: row.Name, Email: row.Email, Title: row.Title, Unit: row.Unit, Month: row.Month, Day: row.Day}
}

func rosterResource(roster *notificationv1.Roster) string {
	return audit.Resource("notification-roster", roster.GetId())
}
