package idempotency

import (
	"context"
	"fmt"

	"github.com/dakik-dev/dakik/ent/request"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Purge forgets the requests that made rows in table, once all of those rows are gone.
func Purge(ctx context.Context, db *postgres.DB, table string) error {
	return db.Purge(ctx, request.Table, "made_table = $1 AND "+allGoneFrom(table), table)
}

// Forget is Purge for one method, in the transaction that deletes the rows. It is for requests that name people.
func Forget(ctx context.Context, tx *postgres.Tx, kind Request, table string) error {
	_, err := tx.Exec(ctx, "DELETE FROM requests old WHERE method = $1 AND "+allGoneFrom(table), method(kind))

	return err
}

func allGoneFrom(table string) string {
	return fmt.Sprintf(`NOT EXISTS (
		SELECT FROM jsonb_array_elements_text(old.made_ids) made (id),
			LATERAL (SELECT FROM %s kept WHERE kept.id = made.id::bigint OFFSET 0) kept OFFSET 0)`, table)
}

// ForgetRows forgets the requests of one method that made any of those rows, which are kept but name a person no more.
func ForgetRows(ctx context.Context, tx *postgres.Tx, kind Request, ids []int64) error {
	const statement = `
		DELETE FROM requests WHERE method = $1 AND EXISTS (SELECT FROM jsonb_array_elements_text(made_ids) made (id) WHERE made.id::bigint = ANY ($2))`

	_, err := tx.Exec(ctx, statement, method(kind), ids)

	return err
}
