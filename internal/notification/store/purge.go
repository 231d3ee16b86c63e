package store

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// PurgeDay deletes a day's people, and keeps their counts by status and by reason. A claim that the deletion cuts
// short will never get its outcome, so it counts as unknown.
func PurgeDay(ctx context.Context, tx *postgres.Tx, dayID int64, now time.Time) error {
	const statement = `
		WITH deleted AS (
			DELETE FROM notification_recipients WHERE run_id = $1
			RETURNING CASE status WHEN 'sending' THEN 'unknown' ELSE status END AS status, exclusion_reason
		)
		UPDATE notification_runs SET purged_at = $2,
			final_counts = (
				SELECT coalesce(jsonb_object_agg(status, count), '{}') FROM (SELECT status, count(*) FROM deleted GROUP BY status) counted),
			final_exclusions = (
				SELECT coalesce(jsonb_object_agg(exclusion_reason, count), '{}')
				FROM (SELECT exclusion_reason, count(*) FROM deleted WHERE status = 'excluded' GROUP BY exclusion_reason) counted)
		WHERE id = $1 AND purged_at IS NULL`

	_, err := tx.Exec(ctx, statement, dayID, now)

	return err
}
