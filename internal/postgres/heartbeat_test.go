package postgres_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestATransactionThatSendsNothingOutlastsTheIdleTimeout(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))

	require.NoError(t, db.Tx(t.Context(), func(tx *postgres.Tx) error {
		require.NoError(t, tx.EventLog.Update().SetHead(7).Exec(t.Context()))

		// This one begins later and has no heartbeat, so its end shows that the timeout has passed for both.
		return db.Session(t.Context(), func(frozen *pgx.Conn) error {
			_, err := frozen.Exec(t.Context(), "BEGIN")
			require.NoError(t, err)
			require.ErrorContains(t, frozen.PgConn().WaitForNotification(t.Context()), "25P03")

			return nil
		})
	}))
	require.EqualValues(t, 7, db.EventLog.Query().OnlyX(t.Context()).Head)
}

func TestSlowWorkStopsWhenItsTransactionIsLost(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db, operator := postgrestest.Open(t, address), postgrestest.Connect(t, address)

	for name, finish := range map[string]func(error) error{
		"reports the loss": func(err error) error { return err },
		"tries to commit":  func(error) error { return nil },
	} {
		err := db.Tx(t.Context(), func(tx *postgres.Tx) error {
			return finish(tx.RunSlow(t.Context(), func(ctx context.Context) error {
				_, err := operator.Exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
					WHERE datname = current_database() AND application_name LIKE 'dakik/%' AND xact_start IS NOT NULL`)
				require.NoError(t, err)

				<-ctx.Done()

				return nil
			}))
		})
		require.True(t, postgres.Unavailable(err), "%s: %v", name, err)
	}
}

func TestAStuckTransactionLosesItsLocks(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db, other := postgrestest.Open(t, address), postgrestest.Open(t, address)
	db.SetMaxCompute(time.Second)

	err := db.Tx(t.Context(), func(stuck *postgres.Tx) error {
		require.NoError(t, stuck.Lock(t.Context(), "shard"))

		return other.Tx(t.Context(), func(tx *postgres.Tx) error { return tx.Lock(t.Context(), "shard") })
	})
	require.True(t, postgres.Unavailable(err), err)
}
