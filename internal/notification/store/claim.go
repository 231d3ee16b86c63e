package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Claim is a replica's right to send one person's greeting, from Now until Until.
type Claim struct {
	RecipientID int64
	Now, Until  time.Time
	// MessageID is used only if no earlier attempt has set one.
	MessageID string
	DryRun    bool
}

// Claimed is a person as they were at the instant of their claim.
type Claimed struct {
	Attempt     int32
	MessageID   string
	Name, Title string
}

// ClaimRecipient commits the claim. It returns nil if the person is not pending, is on the blocklist, or the daily mail
// is off. It is one statement, so that it sees the kill switch and the blocklist as they are at that instant.
func ClaimRecipient(ctx context.Context, db *postgres.DB, claim Claim) (claimed *Claimed, err error) {
	// OFFSET 0 keeps the last test an index probe, which the planner could otherwise turn into a join with the whole blocklist.
	const statement = `
		UPDATE notification_recipients r
		SET status = 'sending', attempts = attempts + 1, attempted_at = $2, claimed_until = $3,
			message_id = coalesce(message_id, $4), dry_run = $5, reply = NULL, failure = NULL, last_chance = false
		WHERE id = $1 AND status = 'pending' AND (SELECT enabled FROM notification_settings)
			AND NOT EXISTS (SELECT FROM notification_blocklist WHERE email = r.email OFFSET 0)
		RETURNING attempts, message_id, name, title`

	batch := postgres.IndexedBatch()
	batch.Queue(statement, claim.RecipientID, claim.Now, claim.Until, claim.MessageID, claim.DryRun).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows,
			func(c *Claimed) []any { return []any{&c.Attempt, &c.MessageID, &c.Name, &c.Title} },
			func(c *Claimed) { claimed = c })
	})

	err = db.Commit(ctx, batch)

	return claimed, err
}

// Result is what became of a claimed mail.
type Result struct {
	Status recipient.Status
	// Reply and Cause are those of mail.Receipt.
	Reply, Cause string
	At           time.Time
}

// RecordGreetingOutcome ends a claim. It is not fenced, and may be repeated.
//
// A rejected person goes back to pending, until retry.Refusal has judged the refusal. A final answer counts even after
// the claim has run out, and an acceptance also cancels a resend that has not begun. A late failure does not count,
// since it would resend by itself.
func RecordGreetingOutcome(ctx context.Context, db *postgres.DB, recipientID int64, attempt int32, outcome Result) error {
	const statement = `
		UPDATE notification_recipients
		SET status = CASE
				WHEN $3::text IN ('sent', 'unknown') THEN $3
				WHEN status = 'sending' AND NOT last_chance THEN 'pending'
				WHEN earlier_outcome_unknown THEN 'unknown'
				WHEN $3 = 'rejected' THEN $3
				ELSE 'excluded' END,
			exclusion_reason = CASE WHEN $3 = 'pending' AND last_chance AND NOT earlier_outcome_unknown
				THEN CASE WHEN erased THEN 'erased' ELSE 'manual' END END,
			failure = CASE WHEN $3 IN ('pending', 'rejected') AND status = 'sending' AND NOT last_chance THEN $6::text END,
			reply = CASE WHEN NOT erased THEN $4::text END,
			claimed_until = NULL, last_chance = false, sent_at = CASE $3 WHEN 'sent' THEN $5::timestamptz END
		WHERE id = $1 AND attempts = $2
			AND (status = 'sending' OR status = 'unknown' AND $3 IN ('sent', 'rejected') OR status = 'pending' AND $3 = 'sent')`

	batch := postgres.IndexedBatch()
	batch.Queue(statement, recipientID, attempt, string(outcome.Status), outcome.Reply, outcome.At, outcome.Cause)

	// The next claim flushes it. A database that crashes before that leaves this one person unknown, as any crash may.
	if outcome.Status == recipient.StatusSent {
		postgres.SkipFlush(batch)
	}

	return db.Send(ctx, batch)
}

// RecordNoticeOutcome ends the claim on a notice, which keeps only the status. It is not fenced, and may be repeated.
// Like a person, a rejected notice is pending until the refusal has been judged.
func RecordNoticeOutcome(ctx context.Context, db *postgres.DB, noticeID int64, outcome Result) error {
	batch := postgres.IndexedBatch()
	batch.Queue(`UPDATE notification_notices SET status = replace($2, 'rejected', 'pending') WHERE id = $1 AND status = 'sending'`,
		noticeID, string(outcome.Status))

	return db.Send(ctx, batch)
}
