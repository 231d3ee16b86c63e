package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Column is a column of text or of JSON. Its names go into SQL as they are, so they must be constants.
type Column struct {
	Table, Name string
	JSON        bool
}

// Cell is one row's value in a Column, as text.
type Cell struct {
	ID   int64
	Text string
}

// FindCells returns the cells that contain a fragment of lower-case ASCII, in any case, from the rows after afterID.
// It reads all of those rows.
func FindCells(ctx context.Context, tx *postgres.Tx, column Column, fragment string, afterID int64) (cells []*Cell, err error) {
	// In a Turkish database, the lower case of I is not i.
	const statement = `SELECT id, %[2]s::text FROM %[1]s WHERE id > $2 AND strpos(lower(%[2]s::text COLLATE "C"), $1) > 0 ORDER BY id`

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(fmt.Sprintf(statement, column.Table, column.Name), fragment, afterID), &cells,
		func(cell *Cell) []any { return []any{&cell.ID, &cell.Text} })

	err = tx.Send(ctx, batch)

	return cells, err
}

// RewriteCells changes those of the cells that still have their text, even in a column that is otherwise immutable.
func RewriteCells(ctx context.Context, tx *postgres.Tx, column Column, cells []*Cell, rewrite func(string) string) error {
	const statement = `
		UPDATE %[1]s t SET %[2]s = cell.new::%[3]s FROM unnest($1::bigint[], $2::text[], $3::text[]) cell (id, old, new)
		WHERE t.id = cell.id AND t.%[2]s::text = cell.old`

	kind := "text"
	if column.JSON {
		kind = "jsonb"
	}

	for batch := range slices.Chunk(cells, batchSize) {
		old := list.Map(batch, func(cell *Cell) string { return cell.Text })

		_, err := tx.Exec(ctx, fmt.Sprintf(statement, column.Table, column.Name, kind),
			list.Map(batch, func(cell *Cell) int64 { return cell.ID }), old, list.Map(old, rewrite))
		if err != nil {
			return err
		}
	}

	return nil
}
