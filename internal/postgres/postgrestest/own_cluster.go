package postgrestest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

// OwnCluster starts a PostgreSQL, and returns the address of its empty database. It is for a test that
// would notice the transactions of the others.
func OwnCluster(tb testing.TB) string {
	tb.Helper()

	cluster, err := builtin.StartTemporary(tb.Context(), builtin.Config{})
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, cluster.Stop()) })

	return cluster.URL()
}
