// Package postgres is how the service reaches its database: pools, transactions, migrations and wake-ups.
//
// Ent does the ordinary reads and writes. Set-based statements go as pgx batches, one round trip each, on the same
// connection and so in the same transaction.
package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/dakik-dev/dakik/ent"
	_ "github.com/dakik-dev/dakik/ent/runtime" // It attaches the schema's hooks and defaults.
)

// The lease uses one connection at a time. The rest is for those that have died, each of which keeps its place for up to 15 s.
const leasePoolSize = 6

// DB is a pool of connections. Its Ent client is for reads outside a transaction, and refuses the leader's writes.
type DB struct {
	*ent.Client
	*pools

	// Logger is told what a migration is doing. It starts out silent.
	Logger *slog.Logger

	pool                     *pgxpool.Pool
	sql                      *sql.DB
	callerTurns, leaderTurns turns
	// maxCompute is shorter than the default only in tests.
	maxCompute time.Duration
}

// pools is what the DBs of one Open have in common.
type pools struct {
	calls, leader, lease *DB

	connector *connector
	// asWritten has the URL's own pool sizes.
	asWritten *connector
	witness   Witness
	shares    *shares
	resetter  resetter
	disk      disk

	horizonHeld atomic.Bool
}

// Open connects to the database at url. It keeps one connection, and opens more as they are needed.
func Open(ctx context.Context, url string) (*DB, error) {
	connector, err := newConnector(ctx, url)
	if err != nil {
		return nil, err
	}

	return open(ctx, connector, noWitness{})
}

// OpenForWatching is Open for a replica's second handle, to which the URL's pool sizes do not apply.
func OpenForWatching(ctx context.Context, url string) (*DB, error) {
	connector, err := newConnector(ctx, url)
	if err != nil {
		return nil, err
	}

	unsized := *connector
	unsized.config = connector.config.Copy()
	unsized.config.MaxConns, unsized.config.MinConns, unsized.config.MinIdleConns = 0, 0, 0
	unsized.config.ConnConfig.RuntimeParams["application_name"] = sessionName()

	db, err := open(ctx, &unsized, noWitness{})
	if err == nil {
		db.asWritten = connector
	}

	return db, err
}

// OpenWitnessed opens the same URL again, for a replica that serves the database. The two choose the same host.
func (db *DB) OpenWitnessed(ctx context.Context, witness Witness) (*DB, error) {
	return open(ctx, db.asWritten, witness)
}

func open(ctx context.Context, connector *connector, witness Witness) (*DB, error) {
	p := &pools{connector: connector, asWritten: connector, witness: witness}
	if err := p.open(ctx); err != nil {
		p.close()

		return nil, fmt.Errorf("connect to the database: %w", err)
	}

	return p.calls, nil
}

func (p *pools) open(ctx context.Context) error {
	server, err := p.connector.readCapacity(ctx)
	if err != nil {
		return err
	}

	p.shares = newShares(budgetFor(server, int64(p.connector.config.MaxConns)))

	if p.calls, err = p.openPool(ctx, p.shares.calls, sessionSettings, true); err != nil {
		return err
	}

	if p.leader, err = p.openPool(ctx, p.shares.leader, leaderSettings, false); err != nil {
		return err
	}

	if p.lease, err = p.openPool(ctx, leasePoolSize, sessionSettings, false); err != nil {
		return err
	}

	return p.calls.Ping(ctx)
}

func (p *pools) openPool(ctx context.Context, size int64, settings string, forCalls bool) (*DB, error) {
	config := p.connector.config.Copy()
	config.MaxConns = int32(size)

	// The URL's settings of the pool are for calls.
	if !forCalls {
		config.MinConns, config.MinIdleConns, config.MaxConnIdleTime, config.HealthCheckPeriod = 0, 0, idleTime, sweepEvery
	}

	survives := config.ConnConfig.OnPgError
	config.ConnConfig.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		p.notice(err)

		return survives(conn, err)
	}

	pool, err := p.connector.newPool(ctx, config, settings, p.witness)
	if err != nil {
		return nil, err
	}

	p.resetter.add(pool)

	db := &DB{pools: p, Logger: slog.New(slog.DiscardHandler), pool: pool, leaderTurns: p.shares.leaderOthers, maxCompute: defaultMaxCompute}
	if forCalls {
		db.callerTurns = p.shares.ranks
	}

	db.sql = sql.OpenDB(patientConnector{stdlib.GetPoolConnector(pool)})
	db.sql.SetMaxIdleConns(0) // The pool keeps them.
	db.Client = ent.NewClient(ent.Driver(pooledDriver{entsql.OpenDB(dialect.Postgres, db.sql), db}))
	db.Use(refuseUnfencedWrites)

	return db, nil
}

// notice is told of every error that the database sends.
func (p *pools) notice(err *pgconn.PgError) {
	if err.Code == diskFull {
		p.disk.failures.Add(1)
	} else if err.Code == readOnly && !Outdated(err) {
		p.resetter.leaveReadOnly()
	}
}

// Reserved returns the connection that is kept for the lease, so that neither calls nor the leader's loops can delay it.
// The budget counts on one user at a time.
func (db *DB) Reserved() *DB {
	return db.lease
}

// Size is how many connections the pool may open.
func (db *DB) Size() int64 {
	return int64(db.pool.Stat().MaxConns())
}

// Send runs a batch outside any explicit transaction. It is not fenced: the leader's writes go through Tx or Commit.
func (db *DB) Send(ctx context.Context, batch *pgx.Batch) error {
	return db.serving(ctx).withConn(ctx, func(conn *pgxpool.Conn) error { return conn.SendBatch(ctx, batch).Close() })
}

// Commit runs a batch as one transaction, fence included, in a single round trip.
func (db *DB) Commit(ctx context.Context, batch *pgx.Batch) error {
	return db.commit(ctx, batch, db.witness)
}

// CommitUnflushed is Commit for what may be lost without harm. It waits for neither the disk nor a standby, and a database
// that loses it has not gone back in time.
func (db *DB) CommitUnflushed(ctx context.Context, batch *pgx.Batch) error {
	SkipFlush(batch)

	return db.commit(ctx, batch, noWitness{})
}

// SkipFlush lets a batch commit without waiting for the disk or a standby. The next commit that waits covers it too.
func SkipFlush(batch *pgx.Batch) {
	batch.Queue("SELECT set_config('synchronous_commit', 'off', true)")
}

func (db *DB) commit(ctx context.Context, batch *pgx.Batch, witness Witness) error {
	whole := &pgx.Batch{}

	// Callers' batches wait for no lock, and so for no turn.
	if fence, fenced := fenceOf(ctx); fenced {
		leave, err := db.awaitTurn(ctx)
		if err != nil {
			return err
		}
		defer leave()

		fence(whole)
	}

	whole.QueuedQueries = append(whole.QueuedQueries, batch.QueuedQueries...)

	ended := witness.Count(whole)
	err := db.Send(ctx, whole)
	ended(err == nil)

	return err
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	return db.withConn(ctx, func(conn *pgxpool.Conn) error { return conn.Ping(ctx) })
}

// Close waits for the connections in use, and closes them all.
func (db *DB) Close() {
	db.close()
}

func (p *pools) close() {
	for _, each := range []*DB{p.calls, p.leader, p.lease} {
		if each != nil {
			_ = each.sql.Close() // It keeps no idle connections of its own, so it has nothing to report.
			each.pool.Close()
		}
	}
}
