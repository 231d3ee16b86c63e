//go:build e2e

package e2e

import (
	"context"
	"net"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

// restartableDatabase is the built-in PostgreSQL on a folder of its own, and so with fsync on.
type restartableDatabase struct {
	t      *testing.T
	folder string
	server atomic.Pointer[builtin.Server]
	// commitReplies has every line break where it would carry one.
	commitReplies misbehaviour
}

func startRestartableDatabase(t *testing.T) *restartableDatabase {
	t.Helper()

	d := &restartableDatabase{t: t, folder: t.TempDir()}
	d.start()
	t.Cleanup(func() { assert.NoError(t, d.server.Load().Stop()) })

	// Three replicas may take 99 of the default 100, and the sessions of silenced connections linger.
	require.NoError(t, d.exec(t.Context(), "ALTER SYSTEM SET max_connections = 200"))
	// A crash then loses all that no commit has asked to have flushed.
	require.NoError(t, d.exec(t.Context(), "ALTER SYSTEM SET wal_writer_delay = '10s'"))
	require.NoError(t, d.server.Load().Stop())
	d.start()

	return d
}

func (d *restartableDatabase) start() {
	started, err := builtin.Start(d.t.Context(), builtin.Config{DataDir: d.folder})
	require.NoError(d.t, err)

	d.server.Store(started)
}

func (d *restartableDatabase) dial(ctx context.Context) (net.Conn, error) {
	config, err := pgconn.ParseConfig(d.server.Load().URL())
	if err != nil {
		return nil, err
	}

	network, address := pgconn.NetworkAddress(config.Host, config.Port)

	return new(net.Dialer).DialContext(ctx, network, address)
}

// session runs work on a connection that no fault but a restart touches.
func (d *restartableDatabase) session(ctx context.Context, work func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, d.server.Load().URL())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	return work(conn)
}

func (d *restartableDatabase) exec(ctx context.Context, statements string) error {
	return d.session(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, statements)

		return err
	})
}

// ask returns the one value that a query gives.
func ask[Value any](ctx context.Context, d *restartableDatabase, query string) (value Value, err error) {
	err = d.session(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, query).Scan(&value) })

	return value, err
}

func (w *world) restartDatabase(b *activeFault) {
	require.NoError(w.t, w.database.server.Load().Stop())
	time.Sleep(b.length)
	w.database.start()

	b.Hits = 1
}

// crashDatabase has all of PostgreSQL's processes exit on the spot, with no checkpoint and no flush of the log.
func (w *world) crashDatabase(b *activeFault) {
	text, err := ask[string](w.t.Context(), w.database, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)`)
	require.NoError(w.t, err)

	pid, err := strconv.Atoi(text)
	require.NoError(w.t, err)
	require.NoError(w.t, syscall.Kill(pid, syscall.SIGQUIT))

	<-w.database.server.Load().Done()
	w.restartDatabase(b)
}

func (w *world) endSessions(b *activeFault) {
	// It hits nothing while the database is down.
	b.Hits, _ = ask[int](w.t.Context(), w.database, "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE application_name LIKE 'dakik/%'")
}

func (w *world) loseCommitReplies(b *activeFault) {
	w.database.commitReplies.activate(b)
}
