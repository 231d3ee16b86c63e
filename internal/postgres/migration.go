package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/ent/migrate"
	"github.com/dakik-dev/dakik/ent/migrations"
)

// migration is one file of ent/migrations, which may be applied while replicas of an older release are running. It has
// every table to itself, so whatever those replicas write is either committed before it or refused after it. If it fails,
// they carry on.
type migration struct {
	version int64
	file    string
	logger  *slog.Logger
}

// Under this name it is not a replica's session, so nobody evicts it. The idle limit only has to free the tables of a
// process that has died without a word.
const migrationSettings = `
	SET LOCAL application_name = 'dakik migration'; SET LOCAL idle_in_transaction_session_timeout = '30s';
	SET LOCAL statement_timeout = 0; SET LOCAL work_mem = '64MB'`

// A lease that has run out keeps its end, from which a write-off reads the lost time.
const deposeLeader = "UPDATE leader_lease SET term = term + 1, expires_at = least(expires_at, clock_timestamp()) WHERE holder <> ''"

func (m migration) apply(ctx context.Context, tx *sql.Tx) error {
	statements, err := migrations.Files.ReadFile(m.file)
	if err != nil {
		return err
	}

	if _, err := tx.ExecContext(ctx, migrationSettings); err != nil {
		return err
	}

	if err := lockTables(ctx, tx, m.logger); err != nil {
		return fmt.Errorf("lock the tables: %w", err)
	}

	if _, err := tx.ExecContext(ctx, string(statements)); err != nil || m.version < firstGuarded {
		return err
	}

	return shutOutOlderReleases(ctx, tx)
}

func shutOutOlderReleases(ctx context.Context, tx *sql.Tx) error {
	tables, err := ownTables(ctx, tx)
	if err != nil {
		return err
	}

	statements := []string{deposeLeader}
	for _, table := range tables {
		statements = append(statements, fmt.Sprintf(createGuard, table))
	}

	_, err = tx.ExecContext(ctx, strings.Join(statements, ";"))

	return err
}

// A table that ent/schema has dropped is still known by its guard. The lease comes first, since locking it halts the leader.
const selectOwnTables = `
	SELECT array_agg(oid::regclass::text ORDER BY relname <> 'leader_lease', relname) FROM pg_class
	WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND relkind = 'r'
		AND (relname = ANY ($1) OR oid IN (SELECT tgrelid FROM pg_trigger WHERE tgname = $2))`

// ownTables returns the SQL names of Dakik's tables, as far as they exist. The schema may have other programs' too.
func ownTables(ctx context.Context, tx *sql.Tx) (tables []string, err error) {
	var known []string
	for _, table := range migrate.Tables {
		known = append(known, table.Name)
	}

	err = tx.QueryRowContext(ctx, selectOwnTables, known, guardName).Scan(pgtype.NewMap().SQLScanner(&tables))

	return tables, err
}
