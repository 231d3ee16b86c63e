package postgrestest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Mislead tells the planner that the database is as small as it is now, and keeps it from learning otherwise of the tables.
func Mislead(tb testing.TB, address string, tables ...string) {
	tb.Helper()

	conn := Connect(tb, address)

	for _, table := range tables {
		_, err := conn.Exec(tb.Context(), "ALTER TABLE "+table+" SET (autovacuum_enabled = false)")
		require.NoError(tb, err)
	}

	_, err := conn.Exec(tb.Context(), "VACUUM ANALYZE")
	require.NoError(tb, err)
}

// RowsRead returns how many rows of the tables have been read so far. It ends every connection, since each hands in
// its counts as it closes.
func RowsRead(tb testing.TB, address string, tables ...string) (rows int) {
	tb.Helper()

	CutOff(tb, address)()

	require.NoError(tb, Connect(tb, address).QueryRow(tb.Context(),
		"SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables WHERE relname = ANY ($1)", tables).Scan(&rows))

	return rows
}
