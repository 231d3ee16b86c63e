package scheduler

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

// runOut ends the lease as if its holder had stopped renewing it.
func runOut(t *testing.T, db *postgres.DB) {
	t.Helper()
	require.NoError(t, db.Lease.Update().SetExpiresAt(time.Unix(0, 0)).Exec(t.Context()))
}

func mustAcquire(t *testing.T, db *postgres.DB, replica string) *lease {
	t.Helper()

	won, err := acquire(t.Context(), db, replica)
	require.NoError(t, err)
	require.NotNil(t, won)

	return won
}

func TestOnlyOneOfManyWinsTheLease(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))

	var (
		together errgroup.Group
		winners  atomic.Int32
	)

	for i := range 8 {
		together.Go(func() error {
			won, err := acquire(t.Context(), db, fmt.Sprint(i))
			if won != nil {
				winners.Add(1)
			}

			return err
		})
	}

	require.NoError(t, together.Wait())
	require.EqualValues(t, 1, winners.Load())
}

func TestADeposedLeaderWritesNothing(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))
	old := mustAcquire(t, db, "old")
	runOut(t, db)
	successor := mustAcquire(t, db, "new")
	require.Greater(t, successor.term, old.term)

	err := db.Tx(postgres.WithFence(t.Context(), old.fence), func(*postgres.Tx) error {
		t.Error("the deposed leader got to work")

		return nil
	})
	require.ErrorIs(t, err, errDeposed)
	require.ErrorIs(t, old.renew(t.Context()), errDeposed)

	require.NoError(t, old.release(t.Context()))
	require.True(t, db.Lease.Query().OnlyX(t.Context()).ExpiresAt.After(time.Now()), "it released its successor's lease")
}

func TestAReplicaThatPassedForStoppedDoesNotLeadADatabaseWithAMarker(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))

	for marker, message := range map[postgres.Marker]string{postgres.Moved: "has been moved", postgres.WritingOff: "write-off again"} {
		frozen := mustAcquire(t, db, "frozen")
		runOut(t, db)

		_, err := db.SetMarker(t.Context(), marker)
		require.NoError(t, err)

		require.ErrorIs(t, db.Tx(postgres.WithFence(t.Context(), frozen.fence), func(*postgres.Tx) error { return nil }), errDeposed)
		require.ErrorIs(t, frozen.renew(t.Context()), errDeposed)

		won, err := acquire(t.Context(), db, "cut off")
		require.ErrorContains(t, err, message)
		require.Nil(t, won)
		require.Zero(t, db.Lease.Query().OnlyX(t.Context()).ExpiresAt.Unix(), "a write-off reads the lost time from it")

		require.NoError(t, db.ClearMarkers(t.Context(), marker))
	}
}

func TestATakeoverWaitsForTheLeadersTransactionAndARenewalDoesNot(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db, observer := postgrestest.Open(t, address), postgrestest.Connect(t, address)
	old := mustAcquire(t, db, "old")
	takenOver := make(chan *lease, 1)

	err := db.Tx(postgres.WithFence(t.Context(), old.fence), func(*postgres.Tx) error {
		require.NoError(t, old.expireIn(t.Context(), 0, time.Now().Add(time.Minute)))

		go func() {
			won, err := acquire(t.Context(), db, "new")
			assert.NoError(t, err)

			takenOver <- won
		}()

		for waiting := false; !waiting; {
			require.Empty(t, takenOver, "the takeover passed an open transaction of the old term")
			require.NoError(t, observer.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_stat_activity
				WHERE datname = current_database() AND wait_event_type = 'Lock')`).Scan(&waiting))
		}

		return nil
	})
	require.NoError(t, err)
	require.NotNil(t, <-takenOver)
}

func TestALeaderFrozenInsideATransactionLosesItAndTheLease(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))
	old := mustAcquire(t, db, "old")

	// A plain connection sends no heartbeat, and neither does a frozen process.
	err := db.Session(t.Context(), func(frozen *pgx.Conn) error {
		batch := &pgx.Batch{}
		batch.Queue("BEGIN")
		old.fence(batch)
		batch.Queue("UPDATE event_log SET head = 7")
		require.NoError(t, frozen.SendBatch(t.Context(), batch).Close())

		won, err := (&scheduler{Config: Config{DB: db, Replica: "new", Logger: slog.Default()}}).campaign(t.Context())
		require.NoError(t, err)
		require.NotNil(t, won)

		_, err = frozen.Exec(t.Context(), "COMMIT")

		return err
	})
	require.True(t, postgres.Unavailable(err), err)
	require.Zero(t, db.EventLog.Query().OnlyX(t.Context()).Head)
}
