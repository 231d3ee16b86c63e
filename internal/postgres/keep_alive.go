package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/pause"
)

// A beat must be very late to lose the transaction, since the slow work may then be done twice.
const (
	beatEvery  = time.Second
	awaitBeats = "SET LOCAL idle_in_transaction_session_timeout = '15s'"
)

// KeepAlive keeps the transaction open during work that does not use it. A replica that freezes stops beating, and so
// still loses its locks. If the transaction is lost, work's context ends.
func (tx *Tx) KeepAlive(ctx context.Context, work func(context.Context) error) error {
	if _, err := tx.Exec(ctx, awaitBeats); err != nil {
		return err
	}

	working, stop := context.WithCancel(ctx)
	defer stop()

	lost := make(chan error, 1)

	go func() {
		var err error
		for err == nil && pause.For(working, beatEvery) {
			_, err = tx.Exec(ctx, "SELECT")
		}

		stop()

		lost <- err
	}()

	err := work(working)

	stop()

	return errors.Join(<-lost, err)
}

// Beat keeps the transaction open through a long computation that calls it now and then.
func (tx *Tx) Beat(ctx context.Context) error {
	if time.Since(tx.lastUsed) < beatEvery/2 {
		return nil
	}

	batch := &pgx.Batch{}
	batch.Queue("SELECT")

	return tx.Send(ctx, batch)
}
