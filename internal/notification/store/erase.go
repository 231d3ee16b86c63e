package store

import (
	"context"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// DeleteRosterEntries deletes some of the roster's people, but not all, and takes them off its counts. Those whose
// email is not address were counted as having none.
func DeleteRosterEntries(ctx context.Context, tx *postgres.Tx, ids []int64, address string) error {
	const statement = `
		WITH deleted AS (DELETE FROM notification_roster_entries WHERE id = ANY ($1) RETURNING email, month, day)
		UPDATE notification_roster SET
			people_count = people_count - (SELECT count(*) FROM deleted),
			no_address_count = no_address_count - (SELECT count(*) FROM deleted WHERE email <> $2),
			leap_day_count = leap_day_count - (SELECT count(*) FROM deleted WHERE month = 2 AND day = 29)`

	_, err := tx.Exec(ctx, statement, ids, address)

	return err
}

// LockRecipients keeps claims and their outcomes from changing those people until the transaction ends.
func LockRecipients(ctx context.Context, tx *postgres.Tx, ids []int64) error {
	_, err := tx.Exec(ctx, `SELECT FROM notification_recipients WHERE id = ANY ($1) ORDER BY id FOR UPDATE`, ids)

	return err
}

// EmptyRecipients leaves of those people only what their days count. A mail that is on its way is not tried again.
func EmptyRecipients(ctx context.Context, tx *postgres.Tx, ids []int64) error {
	const statement = `
		UPDATE notification_recipients
		SET erased = true, name = '', email = '', title = '', unit = '', message_id = NULL, reply = NULL, failure = NULL,
			last_chance = (status = 'sending')
		WHERE id = ANY ($1)`

	_, err := tx.Exec(ctx, statement, ids)

	return err
}

// DropReplyTo takes an address out of the greetings that approved days have fixed, so that replies go to the sender.
func DropReplyTo(ctx context.Context, tx *postgres.Tx, address string) error {
	_, err := tx.Exec(ctx, `UPDATE notification_runs SET greeting = greeting - 'reply_to' WHERE greeting ->> 'reply_to' = $1`, address)

	return err
}
