package postgrestest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// FillDisk makes every update of the table fail as it would on a full disk, until restore is called.
func FillDisk(tb testing.TB, address, table string) (restore func()) {
	tb.Helper()

	conn := Connect(tb, address)
	execute := func(statements string) {
		_, err := conn.Exec(tb.Context(), statements)
		require.NoError(tb, err)
	}

	execute(`CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE disk_full; END$$;
		CREATE TRIGGER full_disk BEFORE UPDATE ON ` + table + ` EXECUTE FUNCTION full_disk()`)

	return func() { execute(`DROP FUNCTION full_disk CASCADE`) }
}
