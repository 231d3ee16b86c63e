// Package postgrestest gives each test a database of its own on a real PostgreSQL.
package postgrestest

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

var (
	server    *builtin.Server
	databases atomic.Int64
)

// start runs PostgreSQL on first use, and migrates the database that is then the template of the others.
var start = sync.OnceValue(func() error {
	ctx := context.Background()

	var err error
	if server, err = builtin.StartTemporary(ctx, builtin.Config{}); err != nil {
		return err
	}

	db, err := postgres.Open(ctx, server.URL())
	if err != nil {
		return err
	}
	defer db.Close()

	return db.Migrate(ctx)
})

// Main is the TestMain of a package that uses databases. It stops PostgreSQL after the tests, and fails them if
// they leave a goroutine running.
func Main(m *testing.M) {
	goleak.VerifyTestMain(stopping{m})
}

type stopping struct{ *testing.M }

func (m stopping) Run() int {
	code := m.M.Run()

	if server != nil {
		if err := server.Stop(); err != nil {
			log.Print(err)

			return 1
		}
	}

	return code
}

// URL returns the address of a new, migrated database.
func URL(tb testing.TB) string {
	tb.Helper()

	return create(tb, "dakik")
}

// EmptyURL returns the address of a new database with no tables.
func EmptyURL(tb testing.TB) string {
	tb.Helper()

	return create(tb, "template0")
}

// CLocaleURL is EmptyURL for a database that knows the letter case of ASCII only.
func CLocaleURL(tb testing.TB) string {
	tb.Helper()

	return create(tb, "template0 LOCALE 'C'")
}

// Open connects to the database at address for the length of the test.
func Open(tb testing.TB, address string) *postgres.DB {
	tb.Helper()

	db, err := postgres.Open(tb.Context(), address)
	require.NoError(tb, err)
	tb.Cleanup(db.Close)

	return db
}

// Connect returns a plain connection, for a test that goes behind the service's back.
func Connect(tb testing.TB, address string) *pgx.Conn {
	tb.Helper()

	conn, err := pgx.Connect(tb.Context(), address)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = conn.Close(context.Background()) })

	return conn
}

// RecordLaterMigration makes the database at address pass for one that a newer release has migrated.
func RecordLaterMigration(tb testing.TB, address string) {
	tb.Helper()

	_, err := Connect(tb, address).Exec(tb.Context(), "INSERT INTO dakik_migrations SELECT max(version) + 1 FROM dakik_migrations")
	require.NoError(tb, err)
}

// CutOff ends every connection to the database at address, and refuses new ones until restore is called.
func CutOff(tb testing.TB, address string) (restore func()) {
	tb.Helper()

	config, err := pgx.ParseConfig(address)
	require.NoError(tb, err)

	allow := func(allowed bool) {
		require.NoError(tb, administer(fmt.Sprintf("ALTER DATABASE %s ALLOW_CONNECTIONS %t", config.Database, allowed)))
	}

	allow(false)
	require.NoError(tb, administer(fmt.Sprintf(
		"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '%s'", config.Database)))

	return func() { allow(true) }
}

func create(tb testing.TB, template string) string {
	tb.Helper()
	require.NoError(tb, start())

	name := fmt.Sprintf("test_%d", databases.Add(1))

	require.NoError(tb, administer(fmt.Sprintf("CREATE DATABASE %s TEMPLATE %s", name, template)))
	tb.Cleanup(func() { require.NoError(tb, administer(fmt.Sprintf("DROP DATABASE %s WITH (FORCE)", name))) })

	return urlOf(name)
}

func administer(statement string) error {
	ctx := context.Background()

	conn, err := pgx.Connect(ctx, urlOf("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	_, err = conn.Exec(ctx, statement)

	return err
}

func urlOf(database string) string {
	address, _ := url.Parse(server.URL()) // start has connected to it.
	address.Path = "/" + database

	return address.String()
}
