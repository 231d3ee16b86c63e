package postgres

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/sleep"
)

// The database ends a transaction that is idle for 2 s, so that a frozen replica loses its locks. The heartbeat is how
// it tells one that is only computing from one that is frozen.
const (
	heartbeatInterval = 500 * time.Millisecond
	// defaultMaxCompute is how long the heartbeat goes on after the transaction's last statement. Past that, the
	// transaction is taken to be stuck, and it must not keep a shard from an emergency stop.
	defaultMaxCompute = 15 * time.Second
)

// startHeartbeat keeps the transaction from idling until stop is called.
func (tx *Tx) startHeartbeat(ctx context.Context, maxCompute time.Duration) (stop func()) {
	alive, end := context.WithCancelCause(ctx)
	tx.alive = alive

	var beating sync.WaitGroup

	beating.Add(1)

	// Nearly every transaction has ended before its first heartbeat, and so costs no goroutine.
	first := time.AfterFunc(heartbeatInterval, func() {
		defer beating.Done()

		for statements, since := int64(-1), time.Now(); alive.Err() == nil; sleep.For(alive, heartbeatInterval) {
			if count := tx.statements.Load(); count != statements {
				statements, since = count, time.Now()
			}

			if time.Since(since) > maxCompute && !tx.slow.Load() {
				continue
			}

			if err := tx.heartbeat(alive); err != nil {
				end(err)
			}
		}
	})

	return func() {
		if end(nil); !first.Stop() {
			beating.Wait()
		}
	}
}

// heartbeat takes turns with the transaction's own statements: database/sql locks the connection for each.
func (tx *Tx) heartbeat(ctx context.Context) (err error) {
	// sql.Conn.Raw panics if a failed statement closes the connection at the same moment.
	defer func() {
		if recover() != nil {
			err = sql.ErrConnDone
		}
	}()

	return tx.raw(func(conn *pgx.Conn) error {
		// A connection is busy while Ent reads rows from it.
		if conn.PgConn().IsBusy() || conn.PgConn().TxStatus() != 'T' {
			return nil
		}

		_, err := conn.Exec(ctx, "SELECT")

		return err
	})
}

// RunSlow is for work that waits for another service, and would be done twice if the transaction were lost. So the
// heartbeat goes on for as long as work takes, and may be 15 s late from now on. If the transaction is lost all the
// same, work's context ends.
func (tx *Tx) RunSlow(ctx context.Context, work func(context.Context) error) error {
	if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '15s'"); err != nil {
		return err
	}

	tx.slow.Store(true)
	defer tx.slow.Store(false)
	defer tx.statements.Add(1)

	working, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(tx.alive, stop)()

	err := work(working)

	return errors.Join(context.Cause(tx.alive), err)
}
