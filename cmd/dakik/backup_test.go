package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestABackupOverwritesNoFileAndLeavesNoneIfItFails(t *testing.T) {
	t.Parallel()

	address, folder := postgrestest.URL(t), t.TempDir()
	path := filepath.Join(folder, "dakik.zip")

	try := func(args ...string) outcome { return execute(t.Context(), nil, args) }

	require.ErrorContains(t, try("backup", path, "--database-url", postgrestest.EmptyURL(t)).err, "holds no Dakik")
	require.ErrorContains(t, try("backup", path, "--data-dir", folder).err, "there is no built-in database in "+folder)

	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)

	first := try("backup", path, "--database-url", address)
	require.NoError(t, first.err)
	require.Regexp(t, `^Backed up \d+ rows in \d+ tables, as of `, first.stderr)
	require.ErrorIs(t, try("backup", path, "--database-url", address).err, os.ErrExist)

	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())

	piped := filepath.Join(folder, "piped.zip")
	require.NoError(t, os.WriteFile(piped, []byte(try("backup", "-", "--database-url", address).stdout), 0o600))
	require.NoError(t, try("restore", piped, "--database-url", postgrestest.EmptyURL(t)).err)
}

func TestWriteOffWaitsForTheServersToStopAndSaysWhatIsLeftToDo(t *testing.T) {
	t.Parallel()

	s := newShell(t)
	s.StopPump("pump-1")

	writeOff := func(address string) outcome {
		return execute(t.Context(), nil, split("write-off --database-url", address))
	}
	expireLeaseIn := func(interval string) {
		_, err := postgrestest.Connect(t, s.DatabaseURL).Exec(t.Context(), "UPDATE leader_lease SET expires_at = now() + $1::interval", interval)
		require.NoError(t, err)
	}

	require.ErrorContains(t, writeOff(postgrestest.EmptyURL(t)).err, "holds no Dakik")

	expireLeaseIn("1 hour")
	require.ErrorContains(t, writeOff(s.DatabaseURL).err, "stop every one first")

	expireLeaseIn("-1 hour")

	done := writeOff(s.DatabaseURL)
	require.NoError(t, done.err)
	require.Contains(t, done.stdout, "Open runs that were ended, outcome unknown: 1")
	require.Contains(t, done.stdout, "dakik hold release 1\n")
	require.True(t, s.runs()[0].GetOutcomeUnknown())
}
