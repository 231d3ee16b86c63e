package notification

// The statements that Ent cannot write, or that run once for each person.

const insertRecipients = `
	INSERT INTO notification_recipients (run_id, name, email, title, unit, exclusion_reason, status)
	SELECT $1, name, email, title, unit, nullif(reason, ''), CASE reason WHEN '' THEN 'pending' ELSE 'excluded' END
	FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[]) WITH ORDINALITY new (name, email, title, unit, reason, place)
	ORDER BY place`

// OFFSET 0 keeps it a probe, which the planner could otherwise turn into a join with the whole blocklist.
const onBlocklist = `EXISTS (SELECT FROM notification_blocklist WHERE email = r.email OFFSET 0)`

// One statement, so that the claim sees the kill switch and the blocklist as they are at that instant.
const claimRecipient = `
	UPDATE notification_recipients r
	SET status = 'sending', attempts = attempts + 1, attempted_at = $2, claimed_until = $3,
		message_id = coalesce(message_id, $4), dry_run = $5, reply = NULL, last_chance = false
	WHERE id = $1 AND status = 'pending' AND (SELECT enabled FROM notification_settings) AND NOT ` + onBlocklist + `
	RETURNING attempts, message_id`

// These two follow a claim that found nobody to take.
const (
	excludeIfBlocked = `
		UPDATE notification_recipients r SET status = 'excluded', exclusion_reason = 'blocklisted'
		WHERE id = $1 AND status = 'pending' AND ` + onBlocklist
	selectEnabled = `SELECT enabled FROM notification_settings`
)

// A final answer counts even after the claim has run out, and an acceptance also calls off a resend that has not begun.
// A late failure does not count, since it would resend by itself.
const settleRecipient = `
	UPDATE notification_recipients
	SET status = CASE WHEN last_chance AND $3::text = 'pending' THEN 'excluded' ELSE $3 END,
		exclusion_reason = CASE WHEN last_chance AND $3 = 'pending' THEN 'manual' END,
		reply = $4, claimed_until = NULL, last_chance = false, sent_at = CASE $3 WHEN 'sent' THEN $5::timestamptz END
	WHERE id = $1 AND attempts = $2
		AND (status = 'sending' OR status = 'unknown' AND $3 IN ('sent', 'rejected') OR status = 'pending' AND $3 = 'sent')`

// One statement, so that nobody slips through by being claimed or released meanwhile. It counts those excluded at once.
const stopDay = `
	WITH stopped AS (
		UPDATE notification_recipients
		SET status = CASE status WHEN 'pending' THEN 'excluded' ELSE status END,
			exclusion_reason = CASE status WHEN 'pending' THEN 'manual' END, last_chance = status = 'sending'
		WHERE run_id = $1 AND status IN ('pending', 'sending')
		RETURNING status
	)
	SELECT count(*) FILTER (WHERE status = 'excluded'), count(*) > 0 FROM stopped`

const settleNotice = `UPDATE notification_notices SET status = $2 WHERE id = $1 AND status = 'sending'`

// A claim that is cut short by the deletion will never be settled, so it counts as unknown.
const purgeDay = `
	WITH deleted AS (
		DELETE FROM notification_recipients WHERE run_id = $1
		RETURNING CASE status WHEN 'sending' THEN 'unknown' ELSE status END AS status
	)
	UPDATE notification_runs SET purged_at = $2, final_counts = (
		SELECT coalesce(jsonb_object_agg(status, count), '{}') FROM (SELECT status, count(*) FROM deleted GROUP BY status) counted)
	WHERE id = $1 AND purged_at IS NULL`

const deleteRoster = `WITH people AS (DELETE FROM notification_roster_entries) DELETE FROM notification_roster`

const insertRosterEntries = `
	INSERT INTO notification_roster_entries (name, email, title, unit, month, day)
	SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::int[])`

const insertBlocked = `
	INSERT INTO notification_blocklist (email, note, created_at)
	SELECT email, note, $3 FROM unnest($1::text[], $2::text[]) new (email, note)
	ON CONFLICT (email) DO NOTHING`
