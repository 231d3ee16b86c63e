package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// onBlocklist is the rule exclusion.Blocklisted. OFFSET 0 keeps it an index probe, which the planner could otherwise
// turn into a join with the whole blocklist.
const onBlocklist = `EXISTS (SELECT FROM notification_blocklist WHERE email = r.email OFFSET 0)`

// Claim is a replica's right to send one person's greeting, from Now until Until.
type Claim struct {
	RecipientID int64
	Now, Until  time.Time
	// MessageID is used only if no earlier attempt has set one.
	MessageID string
	DryRun    bool
}

// ClaimRecipient commits the claim, and returns the number of the attempt and its Message-ID. The number is 0 if the
// person is not pending, is on the blocklist, or the daily mail is off. It is one statement, so that it sees the kill
// switch and the blocklist as they are at that instant.
func ClaimRecipient(ctx context.Context, db *postgres.DB, claim Claim) (attempt int32, messageID string, err error) {
	const statement = `
		UPDATE notification_recipients r
		SET status = 'sending', attempts = attempts + 1, attempted_at = $2, claimed_until = $3,
			message_id = coalesce(message_id, $4), dry_run = $5, reply = NULL, last_chance = false
		WHERE id = $1 AND status = 'pending' AND (SELECT enabled FROM notification_settings) AND NOT ` + onBlocklist + `
		RETURNING attempts, message_id`

	batch := postgres.IndexedBatch()
	batch.Queue(statement, claim.RecipientID, claim.Now, claim.Until, claim.MessageID, claim.DryRun).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&attempt, &messageID}, func() error { return nil })

		return err
	})

	err = db.Commit(ctx, batch)

	return attempt, messageID, err
}

// ExcludeIfBlocked follows a claim that was not granted. It also reads the kill switch, in the same round trip.
func ExcludeIfBlocked(ctx context.Context, db *postgres.DB, recipientID int64) (enabled bool, err error) {
	const statement = `
		UPDATE notification_recipients r SET status = 'excluded', exclusion_reason = 'blocklisted'
		WHERE id = $1 AND status = 'pending' AND ` + onBlocklist

	batch := postgres.IndexedBatch()
	batch.Queue(statement, recipientID)
	postgres.CollectRow(batch.Queue(`SELECT enabled FROM notification_settings`), &enabled)

	err = db.Commit(ctx, batch)

	return enabled, err
}

// Result is what became of a claimed mail.
type Result struct {
	Status recipient.Status
	Reply  string
	At     time.Time
}

// RecordGreetingOutcome ends a claim. It is not fenced, and may be repeated.
//
// A final answer counts even after the claim has run out, and an acceptance also cancels a resend that has not begun.
// A late failure does not count, since it would resend by itself.
func RecordGreetingOutcome(ctx context.Context, db *postgres.DB, recipientID int64, attempt int32, outcome Result) error {
	const statement = `
		UPDATE notification_recipients
		SET status = CASE WHEN last_chance AND $3::text = 'pending' THEN 'excluded' ELSE $3 END,
			exclusion_reason = CASE WHEN last_chance AND $3 = 'pending' THEN 'manual' END,
			reply = $4, claimed_until = NULL, last_chance = false, sent_at = CASE $3 WHEN 'sent' THEN $5::timestamptz END
		WHERE id = $1 AND attempts = $2
			AND (status = 'sending' OR status = 'unknown' AND $3 IN ('sent', 'rejected') OR status = 'pending' AND $3 = 'sent')`

	batch := postgres.IndexedBatch()
	batch.Queue(statement, recipientID, attempt, string(outcome.Status), outcome.Reply, outcome.At)

	return db.Send(ctx, batch)
}

// RecordNoticeOutcome ends the claim on a notice, which keeps only the status. It is not fenced, and may be repeated.
func RecordNoticeOutcome(ctx context.Context, db *postgres.DB, noticeID int64, outcome Result) error {
	batch := postgres.IndexedBatch()
	batch.Queue(`UPDATE notification_notices SET status = $2 WHERE id = $1 AND status = 'sending'`, noticeID, string(outcome.Status))

	return db.Send(ctx, batch)
}
