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

func TestASchemaNewerThanTheBinaryIsRefused(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db := postgrestest.Open(t, address)
	require.NoError(t, db.Migrate(t.Context()))

	_, err := postgrestest.Connect(t, address).Exec(t.Context(),
		"INSERT INTO goose_db_version (version_id, is_applied) VALUES ($1, true)", migrations.Latest()+1)
	require.NoError(t, err)

	err = db.Migrate(t.Context())
	require.ErrorContains(t, err, fmt.Sprintf("schema %d, and this one knows only up to %d", migrations.Latest()+1, migrations.Latest()))
	require.ErrorContains(t, err, "run that release or a later one, or restore a backup")
}
