package backup_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/ent/migrations"
	"github.com/dakik-dev/dakik/internal/backup"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func noFinish() error { return nil }

func queryStrings(t *testing.T, conn *pgx.Conn, query string) []string {
	t.Helper()

	rows, _ := conn.Query(t.Context(), query)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)

	return values
}

// contentOf reads a database by other means than a backup does.
func contentOf(t *testing.T, address string) map[string][]string {
	t.Helper()

	conn := postgrestest.Connect(t, address)
	content := map[string][]string{
		"sequences":   queryStrings(t, conn, "SELECT concat(sequencename, last_value) FROM pg_sequences ORDER BY 1"),
		"constraints": queryStrings(t, conn, "SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint ORDER BY 1"),
	}

	for _, table := range queryStrings(t, conn, "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'dakik_migrations'") {
		content[table] = queryStrings(t, conn, fmt.Sprintf("SELECT whole::text FROM %s whole ORDER BY 1", table))
	}

	return content
}

func TestEveryRowComesBack(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.populate()

	before := contentOf(t, s.DatabaseURL)
	for table, rows := range before {
		if table != neverBackedUp {
			require.NotEmpty(t, rows, "populate must give %s rows", table)
		}
	}

	for _, condition := range []string{
		"alerts WHERE resolved_at IS NULL",
		"alert_items WHERE acknowledged_by <> ''",
		"subscriptions WHERE secret <> ''",
		"automation_devices WHERE max_silence_ns > 0",
		"automation_job_runs WHERE limit_wait IS NOT NULL",
		"automation_jobs WHERE timezone_from_device AND location_from_device AND latitude IS NOT NULL",
		"automation_jobs WHERE daily_window <> ''",
		"automation_holds WHERE awaits_start AND event_uid <> ''",
		"automation_usage WHERE outputs IS NOT NULL",
		"workflow_executions WHERE key <> '' AND key_claim <> '' AND parent_id > 0 AND priority = 7 AND stalled_ns > 0 AND limited_handler <> ''",
		"workflow_executions WHERE error_code <> ''",
		"workflow_transitions WHERE answer IS NOT NULL",
		"workflow_transitions WHERE input IS NOT NULL",
		"workflow_handlers WHERE max_concurrency > 0 AND max_per_second > 0 AND next_at IS NOT NULL AND polled_at IS NOT NULL",
		"workflow_schedules WHERE overdue_at IS NOT NULL",
		"workflows WHERE archived",
	} {
		assert.NotEmpty(t, queryStrings(t, postgrestest.Connect(t, s.DatabaseURL), "SELECT id::text FROM "+condition), "populate must fill %s", condition)
	}

	after := contentOf(t, restore(t, s.backUp()))

	// These describe one particular database.
	for _, table := range []string{"database_state", "replicas", "write_counters"} {
		delete(before, table)
		delete(after, table)
	}

	require.Equal(t, before, after)
}

// hookWriter does something once the backup has begun to write.
type hookWriter struct {
	bytes.Buffer

	once func()
}

func (w *hookWriter) Write(text []byte) (int, error) {
	w.once()

	return w.Buffer.Write(text)
}

// awaitIdleTimeout begins a transaction, and returns once the database has ended it for being idle.
func awaitIdleTimeout(t *testing.T, db *postgres.DB) {
	t.Helper()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	err := db.Session(ctx, func(conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, "BEGIN"); err != nil {
			return err
		}

		return conn.PgConn().WaitForNotification(ctx)
	})
	require.ErrorContains(t, err, "SQLSTATE 25P03")
}

func TestABackupIsOfOneInstantHoweverSlowlyItIsWritten(t *testing.T) {
	t.Parallel()

	s := newHarness(t)

	// This table is copied first. It fits in a socket's buffer but not in the zip writer's, so the first write comes
	// after its COPY has ended, while the backup's transaction is idle.
	conn := postgrestest.Connect(t, s.DatabaseURL)
	_, err := conn.Exec(t.Context(), `INSERT INTO api_keys
		SELECT (jsonb_populate_record(NULL::api_keys, to_jsonb(first) || jsonb_build_object('id', 1000 + n, 'secret_hash', sha256(n::text::bytea)))).*
		FROM (SELECT * FROM api_keys LIMIT 1) first, generate_series(1, 300) n`)
	require.NoError(t, err)

	db := postgrestest.Open(t, s.DatabaseURL)
	out := &hookWriter{once: sync.OnceFunc(func() {
		require.Equal(t, []string{"idle in transaction"}, queryStrings(t, conn,
			`SELECT state FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'COPY "api_keys"%'`))

		s.StopPump("pump-1")
		awaitIdleTimeout(t, db)
	})}

	_, err = backup.Write(t.Context(), db, out, "test")
	require.NoError(t, err)
	require.NotEmpty(t, contentOf(t, s.DatabaseURL)["automation_jobs"])
	require.Empty(t, contentOf(t, restore(t, save(t, out.Bytes())))["automation_jobs"])
}

func TestARestoreOverwritesNothing(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	path := s.backUp()
	s.StopPump("pump-1")
	before := contentOf(t, s.DatabaseURL)

	_, err := openArchive(t, path).Restore(t.Context(), postgrestest.Open(t, s.DatabaseURL), noFinish)
	require.ErrorContains(t, err, "overwrites nothing")
	require.Equal(t, before, contentOf(t, s.DatabaseURL))
}

func TestHalfARestoreIsNeitherServedNorBackedUp(t *testing.T) {
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.EmptyURL(t))

	_, err := openArchive(t, newHarness(t).backUp()).Restore(t.Context(), db, func() error { return errors.New("the power failed") })
	require.ErrorContains(t, err, "the power failed; the restore is unfinished")
	require.ErrorContains(t, db.Migrate(t.Context()), "has not finished")

	_, err = backup.Write(t.Context(), db, io.Discard, "test")
	require.ErrorContains(t, err, "has not finished")
}

func TestABackupOfAnOlderSchemaIsMigrated(t *testing.T) {
	t.Parallel()

	old := postgrestest.Open(t, postgrestest.EmptyURL(t))

	_, err := backup.Write(t.Context(), old, io.Discard, "test")
	require.ErrorContains(t, err, "holds no Dakik")

	require.NoError(t, old.MigrateTo(t.Context(), 1))
	require.NoError(t, old.Lease.Update().SetTerm(7).Exec(t.Context()))

	var content bytes.Buffer

	_, err = backup.Write(t.Context(), old, &content, "test")
	require.NoError(t, err)

	restored := postgrestest.Open(t, postgrestest.EmptyURL(t))

	_, err = openArchive(t, save(t, content.Bytes())).Restore(t.Context(), restored, noFinish)
	require.NoError(t, err)
	require.EqualValues(t, 7, restored.Lease.Query().OnlyX(t.Context()).Term)
	require.Equal(t, "09:00", restored.MailSettings.Query().OnlyX(t.Context()).ApprovalTime)
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()

	valid, err := os.ReadFile(newHarness(t).backUp())
	require.NoError(t, err)

	flipped := bytes.Clone(valid)
	flipped[bytes.Index(valid, []byte("api_keys.tsv"))+60] ^= 1

	for wantErr, content := range map[string][]byte{
		"is cut short":                    valid[:len(valid)-100],
		"is not a backup":                 []byte("-- PostgreSQL database dump"),
		`damaged in the table "api_keys"`: flipped,
		`damaged in the table "missing"`:  zipped(t, `{"format": "dakik-backup-1", "tables": [{"name": "missing"}]}`),
		`newer Dakik, "v8"`:               zipped(t, `{"format": "dakik-backup-2", "release": "v8"}`),
		`newer Dakik, "v9"`:               zipped(t, fmt.Sprintf(`{"format": "dakik-backup-1", "release": "v9", "schema": %d}`, migrations.Latest()+1)),
	} {
		_, err := backup.Open(save(t, content))
		require.ErrorContains(t, err, wantErr)
	}
}

func zipped(t *testing.T, manifest string) []byte {
	t.Helper()

	var content bytes.Buffer

	archive := zip.NewWriter(&content)
	require.NoError(t, archive.AddFS(fstest.MapFS{"manifest.json": {Data: []byte(manifest)}}))
	require.NoError(t, archive.Close())

	return content.Bytes()
}

func save(t *testing.T, content []byte) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), "dakik.zip")
	require.NoError(t, os.WriteFile(path, content, 0o600))

	return path
}
