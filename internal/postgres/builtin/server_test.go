//go:build unix

package builtin

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// The subtests share one cluster, in order, because creating one takes a second.
func TestDurableCluster(t *testing.T) {
	t.Parallel()

	parent := t.TempDir()
	require.NoError(t, os.Chmod(parent, 0o700))

	config := Config{DataDir: filepath.Join(parent, `a b,'c' "d" $e %20 çğİş`, strings.Repeat("long", 30))}
	cluster := clusterIn(config.DataDir)

	t.Run("is durable and private", func(t *testing.T) {
		server := startIn(t, config)
		url := server.URL()

		require.Equal(t, "dakik", query(t, url, "current_database()"))
		require.Equal(t, "on", query(t, url, "current_setting('is_superuser')"))
		require.Equal(t, "on", query(t, url, "current_setting('fsync')"))
		require.Empty(t, query(t, url, "current_setting('listen_addresses')"))
		require.Equal(t, "true", query(t, url, "'ŞÜKRÜ ÇAĞ' ILIKE 'şükrü çağ'"))

		for _, dir := range []string{parent, cluster} {
			info, err := os.Stat(dir)
			require.NoError(t, err)
			require.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
		}

		group, err := syscall.Getpgid(server.postgres.pid)
		require.NoError(t, err)
		require.NotEqual(t, syscall.Getpgrp(), group, "Ctrl-C would reach PostgreSQL")

		execute(t, url, "CREATE TABLE kept (word text PRIMARY KEY); INSERT INTO kept VALUES ('gizli')")

		require.NoError(t, server.Stop())
		require.NoError(t, server.Stop())
		<-server.Done()
		require.NoFileExists(t, filepath.Join(config.DataDir, "postgres", urlName))
	})

	t.Run("serves psql at the published URL", func(t *testing.T) {
		server := startIn(t, config)
		url := readFile(t, config.DataDir, "postgres", urlName)
		require.Equal(t, server.URL(), url)

		psql := exec.CommandContext(t.Context(), server.postgres.programs.program("psql"), "-XAtc", "TABLE kept", url)
		output, err := psql.CombinedOutput()
		require.NoError(t, err, string(output))
		require.Equal(t, "gizli\n", string(output))
	})

	t.Run("refuses a second Dakik", func(t *testing.T) {
		server := startIn(t, config)

		_, err := Start(t.Context(), config)
		require.ErrorContains(t, err, "in use by another Dakik")
		require.Equal(t, "gizli", query(t, server.URL(), "TABLE kept"))
	})

	t.Run("logs no row values", func(t *testing.T) {
		var output bytes.Buffer

		logger := slog.New(slog.NewTextHandler(&output, &slog.HandlerOptions{Level: slog.LevelDebug}))
		server := startIn(t, Config{DataDir: config.DataDir, Logger: logger})

		for _, statement := range []string{"INSERT INTO kept VALUES ('gizli')", "SELECT word::int FROM kept"} {
			_, err := connect(t, server.URL()).Exec(t.Context(), statement)
			require.Error(t, err)
		}

		require.NoError(t, server.Stop())
		require.Contains(t, output.String(), "database system is shut down")
		require.NotContains(t, output.String(), "gizli")
	})

	t.Run("frees the folder after a cancelled start", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()

		_, err := Start(ctx, config)
		require.ErrorIs(t, err, context.Canceled)
		startIn(t, config)
	})

	t.Run("clears an empty lock file", func(t *testing.T) {
		writeFile(t, filepath.Join(cluster, serverLockName), "")
		startIn(t, config)
	})

	t.Run("explains a failed start", func(t *testing.T) {
		writeFile(t, filepath.Join(cluster, "postgresql.auto.conf"), "no_such_setting = 1\n")

		_, err := Start(t.Context(), config)
		require.ErrorContains(t, err, `unrecognized configuration parameter "no_such_setting"`)
	})

	t.Run("refuses another major version", func(t *testing.T) {
		for version, message := range map[string]string{"99": "install PostgreSQL 99", "14": "pg_upgrade", "9.6": "pg_upgrade"} {
			writeFile(t, filepath.Join(cluster, "PG_VERSION"), version+"\n")

			_, err := Start(t.Context(), config)
			require.ErrorContains(t, err, message)
		}
	})

	t.Run("keeps a damaged cluster", func(t *testing.T) {
		require.NoError(t, os.Remove(filepath.Join(cluster, "PG_VERSION")))

		_, err := Start(t.Context(), config)
		require.ErrorContains(t, err, "not a usable cluster")
		require.FileExists(t, filepath.Join(cluster, "global", "pg_control"))
	})
}

func TestTemporaryClusterIgnoresTheEnvironment(t *testing.T) {
	for _, name := range []string{
		"PGDATA", "PGHOST", "PGPORT", "PGUSER", "PGDATABASE", "PGOPTIONS", "PGSERVICE", "PGSSLMODE", "PGTZ",
		"PGTARGETSESSIONATTRS", "PGCHANNELBINDING", "PGREQUIREAUTH", "PGCONNECT_TIMEOUT", "LC_ALL", "LANG", "TZ",
	} {
		t.Setenv(name, "nonsense")
	}

	temporary := publicDir(t)
	t.Setenv("TMPDIR", temporary)

	abandoned := filepath.Join(temporary, temporaryPrefix+"abandoned")
	writeFile(t, filepath.Join(abandoned, lockName), "")
	writeFile(t, filepath.Join(abandoned, pidName), "")

	server, err := StartTemporary(t.Context(), Config{DataDir: filepath.Join(temporary, "ignored")})
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	require.NoDirExists(t, abandoned)

	removeAbandoned()
	require.Equal(t, "off", query(t, server.URL(), "current_setting('fsync')"))
	require.Equal(t, "300", query(t, server.URL(), "current_setting('max_connections')"))
	require.Equal(t, "UTC", query(t, server.URL(), "current_setting('timezone')"))

	require.NoError(t, server.Stop())

	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestDefaultDataDir(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", "/data")

	want := "/data/dakik"
	if isRoot() {
		want = "/var/lib/dakik"
	}

	dir, err := DefaultDataDir()
	require.NoError(t, err)
	require.Equal(t, want, dir)
}

func TestLogKeepsABoundedTail(t *testing.T) {
	output := newLog(slog.New(slog.DiscardHandler))

	for range 100 {
		_, _ = output.Write(bytes.Repeat([]byte("x"), 3*longestLine))
		_, _ = output.Write([]byte("\nlast "))
	}

	_, _ = output.Write([]byte("words\n"))

	require.Less(t, len(output.tail()), tailLines*longestLine)
	require.True(t, strings.HasSuffix(output.tail(), "x\nlast words"))
}
