package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/rosterentry"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/roster"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// GetRoster returns the roster's counts.
func (s *Service) GetRoster(ctx context.Context, _ *notificationv1.GetRosterRequest) (*notificationv1.GetRosterResponse, error) {
	current, err := roster.Load(ctx, s.db.Client)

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

	query := s.db.RosterEntry.Query()

	if request.GetDate() != "" {
		date, err := parseDate("date", request.GetDate())
		if err != nil {
			return nil, err
		}

		current, err := s.loadSettings(ctx, s.db.Client)
		if err != nil {
			return nil, err
		}

		query.Where(roster.OnDate(date, current.LeapDay))
	}

	rows, err := query.
		Where(store.HasWords(request.GetSearch(), rosterentry.FieldName, rosterentry.FieldEmail, rosterentry.FieldTitle, rosterentry.FieldUnit)).
		Where(rosterentry.IDGT(wanted.AfterOr(0))).Order(rosterentry.ByID()).Limit(wanted.Limit()).All(ctx)
	entries, next := page.Fill(wanted, rows, func(row *ent.RosterEntry) int64 { return row.ID }, encodeRosterEntry)

	return &notificationv1.ListRosterEntriesResponse{Entries: entries, NextPageToken: next}, err
}

// DeleteRoster deletes the roster, unless the daily mail depends on it.
func (s *Service) DeleteRoster(ctx context.Context, _ *notificationv1.DeleteRosterRequest) (*notificationv1.DeleteRosterResponse, error) {
	return &notificationv1.DeleteRosterResponse{}, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		deleted, err := roster.Delete(ctx, tx)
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
				"the daily mail is enabled, and the roster is its only staff source; switch it off first, or upload another roster").
				Because(apiv1.ErrorCause_ERROR_CAUSE_ONLY_STAFF_SOURCE)
		}

		return audit.Record(ctx, tx, current.now, "DeleteRoster", audit.Change{Resource: rosterResource(deleted), Before: deleted})
	})
}

func encodeRosterEntry(row *ent.RosterEntry) *notificationv1.RosterEntry {
	return &notificationv1.RosterEntry{Name: row.Name, Email: row.Email, Title: row.Title, Unit: row.Unit, Month: row.Month, Day: row.Day}
}

func rosterResource(summary *notificationv1.Roster) string {
	return audit.Resource("notification-roster", summary.GetId())
}
