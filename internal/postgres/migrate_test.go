package postgres_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/ent/migrations"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestTheMigrationsAreNumberedWithNoGaps(t *testing.T) {
	t.Parallel()

	files, err := migrations.Files.ReadDir(".")
	require.NoError(t, err)
	require.NotEmpty(t, files)

	for i, file := range files {
		require.Regexp(t, fmt.Sprintf("^%05d_", i+1), file.Name())
	}
}

// A file that left its transaction would let an older release write to half a schema.
func TestEachMigrationIsOneTransaction(t *testing.T) {
	t.Parallel()

	files, err := migrations.Files.ReadDir(".")
	require.NoError(t, err)

	for _, file := range files {
		text, err := migrations.Files.ReadFile(file.Name())
		require.NoError(t, err)
		require.NotRegexp(t, `(?im)\+goose (down|no transaction)|^\s*(commit|rollback)\b`, string(text), file.Name())
	}
}

func TestASchemaNewerThanTheBinaryIsRefused(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db := postgrestest.Open(t, address)
	require.NoError(t, db.Migrate(t.Context()))

	postgrestest.RecordLaterMigration(t, address)

	err := db.Migrate(t.Context())
	require.ErrorContains(t, err, fmt.Sprintf("schema %d, and this one knows only up to %d", migrations.Latest()+1, migrations.Latest()))
	require.ErrorContains(t, err, "run that release or a later one, or restore a backup")
}
