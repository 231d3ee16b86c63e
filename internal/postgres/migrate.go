package postgres

import (
	"context"
	"fmt"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/dakik-dev/dakik/ent/migrations"
)

const oldestServerVersion = 150000

// Migrate brings the schema up to date. Replicas that start together take turns.
func (db *DB) Migrate(ctx context.Context) error {
	if err := db.checkServer(ctx); err != nil {
		return err
	}

	// Try once a second, for up to an hour.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 3600))
	if err != nil {
		return err
	}

	provider, err := goose.NewProvider(goose.DialectPostgres, db.sql, migrations.Files, goose.WithSessionLocker(locker))
	if err != nil {
		return err
	}

	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}

	return nil
}

func (db *DB) checkServer(ctx context.Context) error {
	var (
		version  int
		encoding string
	)

	const query = "SELECT current_setting('server_version_num')::int, current_setting('server_encoding')"
	if err := db.pool.QueryRow(ctx, query).Scan(&version, &encoding); err != nil {
		return fmt.Errorf("read the database's version: %w", err)
	}

	if version < oldestServerVersion {
		return fmt.Errorf("the database is PostgreSQL %d, and Dakik needs 15 or later", version/10000)
	}

	if encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s: create it with ENCODING 'UTF8'", encoding)
	}

	return nil
}
