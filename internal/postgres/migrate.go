package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/dakik-dev/dakik/ent/migrations"
)

const oldestServerVersion = 150000

// VersionTable lists the migrations that have been applied. It is no part of the schema.
const VersionTable = goose.DefaultTablename

// Migrate brings the schema up to date. Replicas that start together take turns. It refuses a database that this
// release must not serve, unless only for the markers that are excused.
func (db *DB) Migrate(ctx context.Context, excused ...Marker) error {
	version, err := db.CheckSchema(ctx, excused...)
	if err != nil {
		return err
	}

	if version > 0 && version < migrations.Latest() {
		db.Logger.Info("migrating the database; calls and commands wait until that is done", "from", version, "to", migrations.Latest())
	}

	if err := db.MigrateTo(ctx, migrations.Latest()); err != nil {
		return err
	}

	// Whoever had the turn before may have been a newer release.
	_, err = db.CheckSchema(ctx, excused...)

	return err
}

// MigrateTo applies the migrations up to that version, and refuses no schema. It is for a restore.
func (db *DB) MigrateTo(ctx context.Context, version int64) error {
	if err := db.checkServer(ctx); err != nil {
		return err
	}

	// Try once a second, for up to an hour.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 3600))
	if err != nil {
		return err
	}

	files, err := migrations.Files.ReadDir(".")
	if err != nil {
		return err
	}

	steps := make([]*goose.Migration, len(files))

	for i, file := range files {
		step := migration{version: int64(i + 1), file: file.Name(), logger: db.Logger}
		steps[i] = goose.NewGoMigration(step.version, &goose.GoFunc{RunTx: step.apply}, nil)
	}

	provider, err := goose.NewProvider(goose.DialectPostgres, db.sql, nil,
		goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true), goose.WithSessionLocker(locker))
	if err != nil {
		return err
	}

	if _, err := provider.UpTo(ctx, version); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}

	return nil
}

// SchemaVersion returns the last migration that was applied, or 0 if none was. It refuses any marker but those excused.
func SchemaVersion(ctx context.Context, conn *pgx.Conn, excused ...Marker) (version int64, err error) {
	markers := &pgx.Batch{}
	RefuseMarkers(markers, excused...)

	if err := conn.SendBatch(ctx, markers).Close(); err != nil {
		return 0, err
	}

	var migrated bool

	if err := conn.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL", VersionTable).Scan(&migrated); err != nil {
		return 0, fmt.Errorf("read the schema's version: %w", err)
	}

	if migrated {
		err = conn.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM "+VersionTable).Scan(&version)
	}

	return version, err
}

// CheckSchema is SchemaVersion, and also refuses a schema that is newer than this release knows.
func (db *DB) CheckSchema(ctx context.Context, excused ...Marker) (version int64, err error) {
	err = db.Session(ctx, func(conn *pgx.Conn) error {
		version, err = SchemaVersion(ctx, conn, excused...)
		if err != nil || version <= migrations.Latest() {
			return err
		}

		return fmt.Errorf("a newer Dakik has migrated the database to schema %d, and this one knows only up to %d; "+
			"run that release or a later one, or restore a backup from before the upgrade into a new database",
			version, migrations.Latest())
	})

	return version, err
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
