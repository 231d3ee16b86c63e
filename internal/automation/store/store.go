// Package store holds the automation domain's SQL, its locks and its planner settings. It decides nothing: rows are
// scanned straight into the structs of packages jobdef and run.
//
// The hot statements reach rows only through named devices or ids, so their cost follows the work in hand and not the
// size of the tables. They rely on the planner settings of postgres.IndexedBatch, which last until the transaction
// ends. Locking a shard makes those settings, and a function that needs no lock makes them itself. OFFSET 0 keeps the
// planner from flattening a subquery, so that it is run once for each device.
//
// Some statements repeat a rule of package run, to read only the runs that the rule could touch. queue_test.go holds
// each of them to its rule.
//
// The order of the locks is in lock.go.
package store

import (
	"context"
	"errors"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"
)

// BatchSize is how many devices, jobs or runs a statement names at most. It spreads the cost of a round trip and a commit.
const BatchSize = 2000

// Sender is a transaction, or the database outside one.
type Sender interface {
	Send(ctx context.Context, batch *pgx.Batch) error
}

// queueFiltered queues a read that is filtered and ordered by Ent's options. In columns, the table is named r.
func queueFiltered[Option ~func(*entsql.Selector)](batch *pgx.Batch, table, columns string, limit int, options []Option) *pgx.QueuedQuery {
	selector := entsql.Dialect(dialect.Postgres).SelectExpr(entsql.Raw(columns)).From(entsql.Table(table).As("r")).Limit(limit)
	for _, apply := range options {
		apply(selector)
	}

	statement, args := selector.Query()

	return batch.Queue(statement, args...)
}

// Unreadable reports whether err means that a row was found but could not be decoded.
func Unreadable(err error) bool {
	_, unreadable := errors.AsType[pgx.ScanArgError](err)

	return unreadable
}
