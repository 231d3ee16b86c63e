package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestTheLeaderReadsWhileCallersHaveEveryConnection(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))
	leader := postgres.WithFence(t.Context(), func(*pgx.Batch) {})

	var withConnections func(count int64) error

	withConnections = func(count int64) error {
		if count == 0 {
			_, err := db.EventLog.Query().Only(leader)

			return err
		}

		return db.Session(t.Context(), func(*pgx.Conn) error { return withConnections(count - 1) })
	}

	require.NoError(t, withConnections(db.Size()))
}

func TestTheLeaderCannotWriteThroughEntWithoutItsFence(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))
	leader := postgres.WithFence(t.Context(), func(*pgx.Batch) {})

	require.ErrorContains(t, db.EventLog.Update().AddHead(1).Exec(leader), "only in a transaction")
	require.NoError(t, db.Tx(leader, func(tx *postgres.Tx) error { return tx.EventLog.Update().AddHead(10).Exec(leader) }))
	require.EqualValues(t, 10, db.EventLog.Query().OnlyX(t.Context()).Head)
}
