// Package roster is the uploaded list of the whole staff, from which each day's people are picked when there is no
// staff service.
//
// There is at most one roster, and it is replaced whole or not at all. Only the day and the month of a date are kept.
// A missing roster is an error, never an empty day.
package roster

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Load returns the roster's summary, or nil if there is no roster.
func Load(ctx context.Context, client *ent.Client) (*notificationv1.Roster, error) {
	row, err := client.Roster.Query().Only(ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}

	return &notificationv1.Roster{
		Id: row.ID, PeopleCount: row.PeopleCount, NoAddressCount: row.NoAddressCount, LeapDayCount: row.LeapDayCount,
		UploadedAt: timestamppb.New(row.UploadedAt),
	}, nil
}

// Replace makes the file the roster, and gives its summary an id. The transaction must hold store.RosterLock.
func Replace(ctx context.Context, tx *postgres.Tx, file rosterfile.Roster) error {
	if err := store.DeleteRoster(ctx, tx); err != nil {
		return err
	}

	if err := store.InsertRosterEntries(ctx, tx, file.Entries); err != nil {
		return err
	}

	summary := file.Summary

	row, err := tx.Roster.Create().
		SetPeopleCount(summary.GetPeopleCount()).SetNoAddressCount(summary.GetNoAddressCount()).
		SetLeapDayCount(summary.GetLeapDayCount()).SetUploadedAt(summary.GetUploadedAt().AsTime()).Save(ctx)
	if err != nil {
		return err
	}

	summary.Id = row.ID

	return nil
}

// Delete takes store.RosterLock, and returns the summary of the roster that it deleted, or nil.
func Delete(ctx context.Context, tx *postgres.Tx) (*notificationv1.Roster, error) {
	if err := tx.Lock(ctx, store.RosterLock); err != nil {
		return nil, err
	}

	old, err := Load(ctx, tx.Client)
	if err != nil {
		return nil, err
	}

	return old, store.DeleteRoster(ctx, tx)
}
