package app_test

import (
	"encoding/binary"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/backup"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const (
	system       = adminv1.AlertKind_ALERT_KIND_SYSTEM
	takeSnapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 'a secret'"
	write        = "BEGIN; SELECT pg_current_xact_id()"
)

// sharedCluster is a server whose database user is no superuser, on a PostgreSQL that no other test uses.
type sharedCluster struct {
	*dakiktest.Server

	t       *testing.T
	url     string
	admin   *pgx.Conn
	machine *clockwork.FakeClock
}

func startSharedCluster(t *testing.T) *sharedCluster {
	t.Helper()

	c := &sharedCluster{t: t, machine: clockwork.NewFakeClock()}
	c.url = postgrestest.OwnCluster(t)
	c.admin = postgrestest.Connect(t, c.url)

	for _, statement := range []string{"CREATE USER farm", "CREATE USER analyst", "CREATE DATABASE farm OWNER farm"} {
		c.run(c.admin, statement)
	}

	address := c.address("farm", "farm", "")
	require.NoError(t, postgrestest.Open(t, address).Migrate(t.Context()))

	c.Server = dakiktest.StartOn(t, address, dakiktest.Epoch, func(config *app.Config) { config.MachineClock = c.machine })

	return c
}

func (c *sharedCluster) address(user, database, application string) string {
	return fmt.Sprintf("%s&user=%s&dbname=%s&application_name=%s", c.url, user, database, application)
}

func (c *sharedCluster) run(conn *pgx.Conn, statement string) {
	_, err := conn.Exec(c.t.Context(), statement)
	require.NoError(c.t, err)
}

func (c *sharedCluster) open(user, database, application, statement string) *pgx.Conn {
	conn := postgrestest.Connect(c.t, c.address(user, database, application))
	c.run(conn, statement)

	return conn
}

// after lets the leader look before and after some time. In production, the lease's renewals use up transaction ids meanwhile.
func (c *sharedCluster) after(wait time.Duration) []*adminv1.Alert {
	c.run(c.admin, "SELECT pg_current_xact_id()")
	c.OpenAlerts(system)
	c.machine.Advance(wait)
	c.Clock.Advance(wait)

	return c.OpenAlerts(system)
}

func (c *sharedCluster) requireOne(wait time.Duration, name string) (detail string) {
	c.t.Helper()
	c.after(wait)

	return c.RequireAlerts(system, "1 long transaction in the database: "+name)[0].GetExamples()[0].GetDetail()
}

// standby connects as a standby does, and gives the feedback that a query there has a snapshot of this moment.
func (c *sharedCluster) standby(slot string) *pgconn.PgConn {
	var (
		position string
		xid      uint64
	)

	require.NoError(c.t, c.admin.QueryRow(c.t.Context(), "SELECT pg_current_wal_flush_lsn()::text, pg_current_xact_id()::text::bigint").Scan(&position, &xid))

	conn, err := pgconn.Connect(c.t.Context(), c.url+"&replication=true&application_name=reports")
	require.NoError(c.t, err)

	conn.Frontend().Send(&pgproto3.Query{String: "START_REPLICATION " + slot + " PHYSICAL " + position})
	require.NoError(c.t, conn.Frontend().Flush())

	_, err = conn.ReceiveMessage(c.t.Context())
	require.NoError(c.t, err)

	// The message has a time, the xmin with its epoch, and the catalog's xmin with its epoch.
	feedback := [25]byte{'h'}
	binary.BigEndian.PutUint32(feedback[9:], uint32(xid))
	conn.Frontend().Send(&pgproto3.CopyData{Data: feedback[:]})
	require.NoError(c.t, conn.Frontend().Flush())

	await(c.t, c.admin, `SELECT EXISTS (SELECT FROM pg_stat_replication WHERE backend_xmin IS NOT NULL)
		OR EXISTS (SELECT FROM pg_replication_slots WHERE xmin IS NOT NULL)`)

	return conn
}

func await(t *testing.T, conn *pgx.Conn, question string) {
	t.Helper()

	require.Eventually(t, func() (answer bool) {
		return conn.QueryRow(t.Context(), question).Scan(&answer) == nil && answer
	}, time.Minute, 5*time.Millisecond)
}

func TestALongTransactionOpensAnAlertThatNamesIt(t *testing.T) {
	t.Parallel()

	c := startSharedCluster(t)

	// A snapshot in another database holds nothing back here, and neither does a transaction that has none.
	c.open("analyst", "postgres", "elsewhere", takeSnapshot)
	c.open("analyst", "farm", "idle", "BEGIN; SELECT 1")

	report := c.open("analyst", "farm", "report", takeSnapshot)
	pid := report.PgConn().PID()

	assert.Empty(t, c.after(3*time.Minute-time.Second))
	assert.Equal(t,
		fmt.Sprintf(`user "analyst", database "farm", open since 2027-03-01T05:59:00Z or earlier. To end it: SELECT pg_terminate_backend(%d)`, pid),
		c.requireOne(time.Second, fmt.Sprintf("pid %d “report”", pid)))

	successor := c.StartReplica().OpenAlerts(system)
	require.Len(t, successor, 1, "a new leader keeps it open")
	assert.EqualValues(t, 1, successor[0].GetRevision())

	c.run(report, "COMMIT; "+takeSnapshot)
	assert.Empty(t, c.after(time.Minute), "the session's next transaction is timed afresh")
	c.run(report, "COMMIT")

	// One that has written holds back every database. A snapshot that is old only on its account is not to blame.
	writer := c.open("farm", "postgres", "import", write)
	c.run(report, takeSnapshot)
	assert.Regexp(t, `^user "farm", database "postgres", open since \S+Z\. `, c.requireOne(3*time.Minute, fmt.Sprintf("pid %d “import”", writer.PgConn().PID())))
	c.run(report, "COMMIT")

	c.run(writer, "PREPARE TRANSACTION 'order-7'")
	assert.Contains(t, c.requireOne(3*time.Minute, "prepared transaction 'order-7'"), "ROLLBACK PREPARED 'order-7'")
	c.run(writer, "ROLLBACK PREPARED 'order-7'")

	standby := c.standby("")
	assert.Contains(t, c.requireOne(3*time.Minute, fmt.Sprintf("standby with pid %d “reports”", standby.PID())), "hot_standby_feedback")
	require.NoError(t, standby.Close(t.Context()))
	await(t, c.admin, "SELECT NOT EXISTS (SELECT FROM pg_stat_replication)")

	c.run(c.admin, "SELECT pg_create_physical_replication_slot('spare')")
	require.NoError(t, c.standby("SLOT spare").Close(t.Context()))
	await(t, c.admin, "SELECT NOT EXISTS (SELECT FROM pg_stat_replication)")
	assert.Contains(t, c.requireOne(3*time.Minute, "replication slot 'spare'"), "SELECT pg_drop_replication_slot('spare')")
	c.run(c.admin, "SELECT pg_drop_replication_slot('spare')")

	// Random text does not compress, so the backup writes to its file before its transaction ends.
	c.open("farm", "farm", "", `INSERT INTO audit_entries (actor_id, actor, action, resource, created_at)
		SELECT 1, 'admin', 'CreateJob', gen_random_uuid(), now() FROM generate_series(1, 10000)`)

	_, err := backup.Write(t.Context(), postgrestest.Open(t, c.DatabaseURL), stalledFile{sync.OnceFunc(func() {
		assert.Empty(t, c.after(59*time.Minute), "a backup has an hour")
		assert.Len(t, c.after(time.Minute), 1)
	})}, "test")
	require.NoError(t, err)

	assert.Empty(t, c.after(time.Hour))
}

// stalledFile lets a test act while a backup is being written.
type stalledFile struct{ meanwhile func() }

func (f stalledFile) Write(data []byte) (int, error) {
	f.meanwhile()

	return len(data), nil
}
