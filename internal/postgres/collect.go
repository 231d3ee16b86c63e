package postgres

import "github.com/jackc/pgx/v5"

// CollectColumn has the rows of a query of one column appended to into when its batch is sent.
func CollectColumn[Value any](query *pgx.QueuedQuery, into *[]Value) {
	query.Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.AppendRows(*into, rows, pgx.RowTo[Value])

		return err
	})
}
