package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestABackupOverwritesNoFileAndLeavesNoneIfItFails(t *testing.T) {
	t.Parallel()

	address, folder := postgrestest.URL(t), t.TempDir()
	path := filepath.Join(folder, "dakik.zip")

	try := func(args ...string) result { return execute(t.Context(), nil, args) }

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

	cutShort := execute(t.Context(), strings.NewReader("PK"), split("restore - --data-dir", folder))
	require.ErrorContains(t, cutShort.err, "the file is not a backup of Dakik")

	piped := strings.NewReader(try("backup", "-", "--database-url", address).stdout)
	require.NoError(t, execute(t.Context(), piped, split("restore - --database-url", postgrestest.EmptyURL(t))).err)
}

func TestWriteOffWaitsForTheServersToStopAndSaysWhatIsLeftToDo(t *testing.T) {
	t.Parallel()

	s := newShell(t)
	s.StopPump("pump-1")

	writeOff := func(address string) result {
		return execute(t.Context(), nil, split("write-off --database-url", address))
	}
	expireLeaseIn := func(interval string) {
		_, err := postgrestest.Connect(t, s.DatabaseURL).Exec(t.Context(), "UPDATE leader_lease SET expires_at = now() + $1::interval", interval)
		require.NoError(t, err)
	}

	require.ErrorContains(t, writeOff(postgrestest.EmptyURL(t)).err, "holds no Dakik")

	expireLeaseIn("50 s")
	require.ErrorContains(t, writeOff(s.DatabaseURL).err, "stop every one first")

	expireLeaseIn("-1 hour")

	done := writeOff(s.DatabaseURL)
	require.NoError(t, done.err)
	require.Contains(t, done.stdout, "Open runs that were ended, outcome unknown: 1")
	require.Regexp(t, `dakik hold unconfirmed \d+\..*\n +dakik hold release \d+\n`, done.stdout)
	require.True(t, s.runs()[1].GetOutcomeUnknown())
	require.Equal(t, "PUMP_STOP", s.runs()[0].GetCommandType())
}

func TestAStartThatWasWrittenOffMayBeOnAndNamesNoRun(t *testing.T) {
	t.Parallel()

	s := newShell(t)
	s.mustRun(`job create --device pump-1 --every 1h --command PUMP_START --payload {"duration_sec":3600}`)

	_, err := postgrestest.Connect(t, s.DatabaseURL).Exec(t.Context(), `
		UPDATE leader_lease SET expires_at = now() - interval '1 hour';
		UPDATE automation_jobs SET next_run_at = now() - interval '1 day', created_at = now() - interval '1 week'`)
	require.NoError(t, err)
	require.NoError(t, execute(t.Context(), nil, split("write-off --database-url", s.DatabaseURL)).err)

	s.Clock.Advance(-time.Until(s.Clock.Now()))
	require.Contains(t, s.mustRun("device get pump-1").stdout, "(unconfirmed, so it may be on)")
}

func TestNoServerStartsOnHalfAWriteOff(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db, conn := postgrestest.Open(t, address), postgrestest.Connect(t, address)

	writeOff := func() result { return execute(t.Context(), nil, split("write-off --database-url", address)) }

	_, err := conn.Exec(t.Context(), "INSERT INTO workflows (name, version, description, created_at) VALUES ('water', 1, '', now())")
	require.NoError(t, err)

	// The mail comes after the workflows.
	_, err = conn.Exec(t.Context(), "ALTER TABLE notification_notices RENAME TO away")
	require.NoError(t, err)
	require.ErrorContains(t, writeOff().err, "run this again")
	require.ErrorContains(t, db.Migrate(t.Context()), "run dakik write-off again")

	_, err = conn.Exec(t.Context(), "ALTER TABLE away RENAME TO notification_notices")
	require.NoError(t, err)
	require.Contains(t, writeOff().stdout, "dakik workflow resume water", "the first try paused it")
	require.NoError(t, db.Migrate(t.Context()))
}

func TestAMoveClosesTheOldDatabaseUntilItIsWrittenOff(t *testing.T) {
	t.Parallel()

	old, folder := postgrestest.URL(t), t.TempDir()
	db, conn := postgrestest.Open(t, old), postgrestest.Connect(t, old)

	try := func(command, file, address string) error {
		return execute(t.Context(), nil, split(command, filepath.Join(folder, file), "--database-url", address)).err
	}

	// Nothing says that no server was started after an ordinary backup.
	require.NoError(t, try("backup", "nightly.zip", old))
	require.ErrorContains(t, try("restore --move", "nightly.zip", postgrestest.EmptyURL(t)), "take another with backup --move")

	require.ErrorIs(t, try("backup --move", "nightly.zip", old), os.ErrExist)
	require.NoError(t, db.Migrate(t.Context()))

	_, err := conn.Exec(t.Context(), "UPDATE leader_lease SET expires_at = now()")
	require.NoError(t, err)
	require.NoError(t, try("backup --move", "lost.zip", old))

	var followerHadTime bool

	require.NoError(t, conn.QueryRow(t.Context(), "SELECT expires_at + '1 s' < now() FROM leader_lease").Scan(&followerHadTime))
	require.True(t, followerHadTime)

	moved := postgrestest.EmptyURL(t)

	require.NoError(t, try("backup --move", "move.zip", old))
	require.NoError(t, try("restore --move", "move.zip", moved))
	require.NoError(t, postgrestest.Open(t, moved).Migrate(t.Context()))

	require.ErrorContains(t, db.Migrate(t.Context()), "has been moved")
	require.ErrorContains(t, try("backup", "stale.zip", old), "has been moved")

	require.NoError(t, execute(t.Context(), nil, split("write-off --database-url", old)).err)
	require.NoError(t, db.Migrate(t.Context()))
}
