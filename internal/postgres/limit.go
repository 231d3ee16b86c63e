package postgres

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// WithLimit returns a view of the pool on which only that many transactions are open at once. The others wait their turn
// without a connection. Transactions that may queue for the same long-held lock take a limit, so that they cannot
// starve the rest; internal/app/connections.go adds the limits up. The leader's fenced transactions are not counted.
func (db *DB) WithLimit(transactions int64) *DB {
	view := *db
	view.turns = semaphore.NewWeighted(transactions)

	return &view
}

func (db *DB) awaitTurn(ctx context.Context) (leave func(), err error) {
	if db.turns == nil {
		return func() {}, nil
	}

	return func() { db.turns.Release(1) }, db.turns.Acquire(ctx, 1)
}
