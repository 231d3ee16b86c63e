package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// InsertRecipients writes a day's list, with ids in its order.
func InsertRecipients(ctx context.Context, tx *postgres.Tx, dayID int64, entries []exclusion.Entry) error {
	const statement = `
		INSERT INTO notification_recipients (run_id, name, email, title, unit, exclusion_reason, erased, status)
		SELECT $1, name, email, title, unit, nullif(reason, ''), reason = 'erased', CASE reason WHEN '' THEN 'pending' ELSE 'excluded' END
		FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[]) WITH ORDINALITY new (name, email, title, unit, reason, place)
		ORDER BY place`

	for batch := range slices.Chunk(entries, batchSize) {
		_, err := tx.Exec(ctx, statement, dayID,
			list.Map(batch, func(entry exclusion.Entry) string { return entry.Name }),
			list.Map(batch, func(entry exclusion.Entry) string { return entry.Email }),
			list.Map(batch, func(entry exclusion.Entry) string { return entry.Title }),
			list.Map(batch, func(entry exclusion.Entry) string { return entry.Unit }),
			list.Map(batch, func(entry exclusion.Entry) string { return string(entry.Reason) }))
		if err != nil {
			return err
		}
	}

	return nil
}

// ExcludeAllPending gives a day's pending people the reason exclusion.Manual, and counts them. Whoever may already have
// the mail goes back to unknown. Whoever is being mailed gets last_chance, and is excluded if that attempt leaves them
// pending. It is one statement, so that nobody escapes by being claimed or released meanwhile.
func ExcludeAllPending(ctx context.Context, tx *postgres.Tx, dayID int64) (excluded int32, changed bool, err error) {
	const statement = `
		WITH stopped AS (
			UPDATE notification_recipients
			SET status = CASE WHEN status = 'sending' THEN status WHEN earlier_outcome_unknown THEN 'unknown' ELSE 'excluded' END,
				exclusion_reason = CASE WHEN status = 'pending' AND NOT earlier_outcome_unknown THEN 'manual' END,
				failure = NULL, last_chance = status = 'sending'
			WHERE run_id = $1 AND status IN ('pending', 'sending')
			RETURNING status
		)
		SELECT count(*) FILTER (WHERE status <> 'sending'), count(*) > 0 FROM stopped`

	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(statement, dayID), &excluded, &changed)

	err = tx.Send(ctx, batch)

	return excluded, changed, err
}

// ListedOn picks the rows that keep an address from being added to a day. An exclusion for its domain does not, since
// the domain may have been allowed since.
func ListedOn(dayID int64) predicate.Recipient {
	return recipient.And(recipient.RunID(dayID),
		recipient.Or(recipient.ExclusionReasonIsNil(), recipient.ExclusionReasonNEQ(recipient.ExclusionReasonExternalAddress)))
}
