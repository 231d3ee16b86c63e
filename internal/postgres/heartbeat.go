package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/sleep"
)

// The database ends a transaction that is idle for 2 s, so that a frozen replica loses its locks. The heartbeat is how
// it tells one that is only computing from one that is frozen.
const heartbeatInterval = 500 * time.Millisecond

// startHeartbeat keeps the transaction from idling until stop is called.
func (tx *Tx) startHeartbeat(ctx context.Context) (stop func()) {
	alive, end := context.WithCancelCause(ctx)
	tx.alive = alive

	// Nearly every transaction has ended before its first heartbeat, and so costs no goroutine.
	first := time.AfterFunc(heartbeatInterval, func() {
		for alive.Err() == nil {
			if err := tx.heartbeat(alive); err != nil {
				end(err)
			}

			sleep.For(alive, heartbeatInterval)
		}
	})

	return func() {
		first.Stop()
		end(nil)
	}
}

// heartbeat takes turns with the transaction's own statements: database/sql locks the connection for each.
func (tx *Tx) heartbeat(ctx context.Context) error {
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
// heartbeat may be 15 s late from now on, and work's context ends if the transaction is lost all the same.
func (tx *Tx) RunSlow(ctx context.Context, work func(context.Context) error) error {
	if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '15s'"); err != nil {
		return err
	}

	working, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(tx.alive, stop)()

	err := work(working)

	return errors.Join(context.Cause(tx.alive), err)
}
