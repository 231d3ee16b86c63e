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

// outlastIdleTimeout returns once the database has ended a transaction that began now and had no heartbeat.
func outlastIdleTimeout(t *testing.T, db *postgres.DB) error {
	t.Helper()

	return db.Session(t.Context(), func(frozen *pgx.Conn) error {
		_, err := frozen.Exec(t.Context(), "BEGIN")
		require.NoError(t, err)
		require.ErrorContains(t, frozen.PgConn().WaitForNotification(t.Context()), "25P03")

		return nil
	})
}

func TestOnlyAStuckTransactionIsLostToTheIdleTimeout(t *testing.T) {
	t.Parallel()

	for name, test := range map[string]struct {
		maxCompute time.Duration
		// between is what the transaction does after each of three waits of 2 s.
		between string
		lost    bool
	}{
		"computes within the limit":          {maxCompute: time.Minute},
		"sends a statement within the limit": {maxCompute: 2 * time.Second, between: "SELECT 1"},
		"sends nothing past the limit":       {maxCompute: time.Millisecond, lost: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			db := postgrestest.Open(t, postgrestest.URL(t))
			db.SetMaxCompute(test.maxCompute)

			err := db.Tx(t.Context(), func(tx *postgres.Tx) (err error) {
				for range 3 {
					if err = outlastIdleTimeout(t, db); test.between != "" {
						_, err = tx.Exec(t.Context(), test.between)
					}
				}

				return err
			})
			require.Equal(t, test.lost, err != nil, err)
			require.Equal(t, test.lost, postgres.Unavailable(err), err)
		})
	}
}

func TestSlowWorkStopsWhenItsTransactionIsLost(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db, operator := postgrestest.Open(t, address), postgrestest.Connect(t, address)

	// Only the heartbeat notices the loss, so this also shows that slow work is not taken for stuck.
	db.SetMaxCompute(-1)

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
