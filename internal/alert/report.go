package alert

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	maxDetailLength = 300
	// itemBatch bounds what one transaction writes. It is also as much of a cause as one pass takes from the reports, so
	// that a storm leaves the database to dispatch.
	itemBatch = 10_000
)

const (
	insertReport         = `INSERT INTO alert_reports (cause, count, items) VALUES ($1, $2, $3::text::json)`
	selectReportedCauses = `SELECT DISTINCT cause FROM alert_reports`
	// Each report has an item, so the inner limit cuts off none that the outer one wants.
	takeReports = `
		WITH taken AS (
			DELETE FROM alert_reports WHERE id = ANY (ARRAY(
				SELECT id FROM (
					SELECT id, sum(count) OVER (ORDER BY id) - count AS items_before FROM alert_reports WHERE cause = $1 ORDER BY id LIMIT $2) first
				WHERE items_before < $2))
			RETURNING id, items
		)
		SELECT items FROM taken ORDER BY id`
)

// Report has the leader add items to their alerts, if tx commits. It writes one row, and waits for no lock.
func Report(tx *postgres.Tx, c cause.Cause, items []cause.Item) {
	if len(items) > 0 {
		tx.Queue(insertReport, c, len(items), convert.JSONText(list.Map(items, tidy)))
	}
}

func tidy(item cause.Item) cause.Item {
	item.Detail = storable.Truncate(item.Detail, maxDetailLength)

	return item
}

func (s *Service) reportedCauses(ctx context.Context) (reported []cause.Cause, err error) {
	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(selectReportedCauses), &reported)

	err = s.db.Send(ctx, batch)

	return reported, err
}

// takeReported adds a batch of a cause's reported items to their alerts, and returns them. If they fill the batch, there may be more.
func (s *Service) takeReported(ctx context.Context, c cause.Cause) (items []cause.Item, err error) {
	err = s.change(ctx, c, func(u *update) error {
		var reports [][]cause.Item

		batch := postgres.IndexedBatch()
		postgres.CollectColumn(batch.Queue(takeReports, c, itemBatch), &reports)

		if err := u.tx.Send(ctx, batch); err != nil {
			return err
		}

		items = slices.Concat(reports...)

		return u.add(ctx, items)
	})

	return items, err
}
