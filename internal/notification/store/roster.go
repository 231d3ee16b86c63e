package store

import (
	"context"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/ent/rosterentry"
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

// RosterEntries returns the roster's people, in their order.
func RosterEntries(ctx context.Context, tx *postgres.Tx) (entries []*notificationv1.RosterEntry, err error) {
	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(`SELECT name, email, title, unit, month, day FROM notification_roster_entries ORDER BY id`), &entries,
		func(e *notificationv1.RosterEntry) []any {
			return []any{&e.Name, &e.Email, &e.Title, &e.Unit, &e.Month, &e.Day}
		})

	err = tx.Send(ctx, batch)

	return entries, err
}

// RosterAddressesOn returns the addresses of the people with the date's day and month, and perhaps of those of 29 February.
// It is one statement, so it needs no lock to tell a missing roster from an empty day.
func RosterAddressesOn(ctx context.Context, tx *postgres.Tx, date time.Time, withLeapDay bool) (addresses []string, hasRoster bool, err error) {
	const statement = `
		SELECT ARRAY(SELECT email FROM notification_roster_entries WHERE month = $1 AND day = $2 OR $3 AND month = 2 AND day = 29),
			EXISTS (SELECT FROM notification_roster)`

	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(statement, int(date.Month()), date.Day(), withLeapDay), &addresses, &hasRoster)

	err = tx.Send(ctx, batch)

	return addresses, hasRoster, err
}

// PendingAddresses returns the ids of the pending people of the days that are not cancelled, by date and address.
// It skips the days created over an hour after the roster's upload, which with nil is the stored one's. Such a day was
// made from that roster, or else by a staff service that knew better.
func PendingAddresses(ctx context.Context, tx *postgres.Tx, uploadedAt *time.Time) (map[time.Time]map[string]int64, error) {
	const statement = `
		SELECT d.date, r.email, r.id FROM notification_runs d JOIN notification_recipients r ON r.run_id = d.id
		WHERE d.status <> 'cancelled' AND d.purged_at IS NULL AND r.status = 'pending'
			AND d.created_at <= COALESCE($1::timestamptz, (SELECT uploaded_at FROM notification_roster)) + interval '1 hour'`

	var (
		date    time.Time
		address string
		id      int64
	)

	days, batch := map[time.Time]map[string]int64{}, &pgx.Batch{}

	batch.Queue(statement, uploadedAt).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&date, &address, &id}, func() error {
			if days[date] == nil {
				days[date] = map[string]int64{}
			}

			days[date][address] = id

			return nil
		})

		return err
	})

	return days, tx.Send(ctx, batch)
}

// DeleteRoster deletes the roster and its people.
func DeleteRoster(ctx context.Context, tx *postgres.Tx) error {
	_, err := tx.Exec(ctx, `WITH people AS (DELETE FROM notification_roster_entries) DELETE FROM notification_roster`)

	return err
}

// NotOnDay picks the roster's entries whose address is not ListedOn the day.
func NotOnDay(dayID int64) predicate.RosterEntry {
	return func(entries *sql.Selector) {
		listed := sql.Select(recipient.FieldEmail).From(sql.Table(recipient.Table))
		ListedOn(dayID)(listed)

		entries.Where(sql.NotIn(entries.C(rosterentry.FieldEmail), listed))
	}
}
