package alert

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/api/scope"
)

// Somebody who is limited to some devices sees an alert as if it had no other items. So for them it opens with the first of
// their devices and resolves with the last, perhaps several times while it stays open for the others. It goes by the labels
// that the devices have now.

// inScope is a condition on the item i, by the labels $2. With none, it holds for any item.
const inScope = `(coalesce($2::jsonb, 'null') IN ('null', '{}') OR
	(SELECT labels @> $2::jsonb FROM automation_devices WHERE id = i.device_id))`

// selectView compares revision $3 with revision $4. It reads all of an alert's items, so the planner may hash the scope's devices.
const selectView = `
	SELECT count(*), count(*) FILTER (WHERE open), count(*) FILTER (WHERE open_before),
		(coalesce(array_agg(id ORDER BY id DESC) FILTER (WHERE open), array_agg(id ORDER BY id DESC)))[:$5],
		coalesce(min(opened_at) FILTER (WHERE open), min(opened_at)), max(resolved_at),
		coalesce((array_agg(acknowledged_by ORDER BY resolved_revision DESC))[1], ''),
		count(*) FILTER (WHERE added), (array_agg(id ORDER BY id DESC) FILTER (WHERE added))[:$5],
		count(*) FILTER (WHERE resolved), (array_agg(id ORDER BY id DESC) FILTER (WHERE resolved))[:$5]
	FROM (
		SELECT id, opened_at, resolved_at, resolved_revision, acknowledged_by, coalesce(resolved_revision > $4, true) AS open,
			opened_revision <= $3 AND coalesce(resolved_revision > $3, true) AS open_before,
			opened_revision > $3 AS added, resolved_revision > $3 AND resolved_revision <= $4 AS resolved
		FROM alert_items i WHERE alert_id = $1 AND opened_revision <= $4
			AND device_id IN (SELECT id FROM automation_devices WHERE labels @> $2::jsonb)) item`

// scopedView returns an alert at its revision, and its change since an earlier one. Its TotalCount is zero if it has nothing within limit.
func scopedView(ctx context.Context, from sender, whole *ent.Alert, previousRevision int64, limit scope.Scope) (view, error) {
	var resolvedAt *time.Time

	row := &ent.Alert{ID: whole.ID, Cause: whole.Cause, Arguments: whole.Arguments, Revision: whole.Revision}
	v := view{Alert: row, previousRevision: previousRevision}

	batch := &pgx.Batch{}
	batch.Queue(selectView, row.ID, limit, previousRevision, row.Revision, maxExamples).QueryRow(func(found pgx.Row) error {
		return found.Scan(&row.TotalCount, &row.OpenCount, &v.openBefore, &row.ExampleIds, (*zeronull.Timestamptz)(&row.OpenedAt), &resolvedAt,
			&row.AcknowledgedBy, &v.added.count, &v.added.ids, &v.resolved.count, &v.resolved.ids)
	})

	err := from.Send(ctx, batch)

	if row.OpenCount == 0 {
		row.ResolvedAt = resolvedAt
	} else {
		row.AcknowledgedBy = ""
	}

	return v, err
}
