package store

import (
	"context"
	"slices"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// InsertRosterEntries writes the roster's people, in their order.
func InsertRosterEntries(ctx context.Context, tx *postgres.Tx, entries []*notificationv1.RosterEntry) error {
	const statement = `
		INSERT INTO notification_roster_entries (name, email, title, unit, month, day)
		SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::int[])`

	type entry = notificationv1.RosterEntry

	for batch := range slices.Chunk(entries, batchSize) {
		_, err := tx.Exec(ctx, statement,
			list.Map(batch, (*entry).GetName), list.Map(batch, (*entry).GetEmail), list.Map(batch, (*entry).GetTitle),
			list.Map(batch, (*entry).GetUnit), list.Map(batch, (*entry).GetMonth), list.Map(batch, (*entry).GetDay))
		if err != nil {
			return err
		}
	}

	return nil
}

// DeleteRoster deletes the roster and its people.
func DeleteRoster(ctx context.Context, tx *postgres.Tx) error {
	_, err := tx.Exec(ctx, `WITH people AS (DELETE FROM notification_roster_entries) DELETE FROM notification_roster`)

	return err
}
