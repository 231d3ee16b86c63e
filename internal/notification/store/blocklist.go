package store

import (
	"context"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// InsertBlocklistEntries adds the addresses that are not blocked yet, and counts them.
func InsertBlocklistEntries(
	ctx context.Context, tx *postgres.Tx, entries []*notificationv1.BlocklistEntry, now time.Time,
) (added int32, err error) {
	const statement = `
		INSERT INTO notification_blocklist (email, note, opted_out, created_at)
		SELECT email, note, opted_out, $4 FROM unnest($1::text[], $2::text[], $3::bool[]) new (email, note, opted_out)
		ON CONFLICT (email) DO NOTHING`

	type entry = notificationv1.BlocklistEntry

	for batch := range slices.Chunk(entries, batchSize) {
		count, err := tx.Exec(ctx, statement,
			list.Map(batch, (*entry).GetEmail), list.Map(batch, (*entry).GetNote), list.Map(batch, (*entry).GetOptedOut), now)
		if err != nil {
			return 0, err
		}

		added += int32(count)
	}

	return added, nil
}

// OnBlocklist is the Ent predicate for recipients of the rule exclusion.Blocklisted. OFFSET 0 keeps it an index probe.
func OnBlocklist(selector *entsql.Selector) {
	selector.Where(entsql.ExprP("EXISTS (SELECT FROM notification_blocklist b WHERE b.email = " + selector.C("email") + " OFFSET 0)"))
}
