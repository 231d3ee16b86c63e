package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Sequences know no snapshot, but they only rise, so each is at least as far as its table.
const selectTimeAndSequences = `
	SELECT now(), (
		SELECT json_object_agg(name, last_value)
		FROM (` + selectSequences + `) own JOIN pg_class ON oid = sequence
		JOIN pg_sequences ON schemaname = current_schema() AND sequencename = relname
		WHERE last_value IS NOT NULL)`

// Write copies Dakik's tables, as they are at one instant, to out. It holds up nothing but a migration.
func Write(ctx context.Context, db *postgres.DB, out io.Writer, release string) (Manifest, error) {
	return write(ctx, db, out, Manifest{Format: format, Release: release})
}

// WriteFinal is Write for a move, once every replica has stopped. No replica starts on the database afterwards, even
// if it fails, and it may be repeated.
func WriteFinal(ctx context.Context, db *postgres.DB, out io.Writer, release string) (Manifest, error) {
	if _, err := db.SetMarker(ctx, postgres.Moved); err != nil {
		return Manifest{}, err
	}

	return write(ctx, db, out, Manifest{Format: format, Release: release, Final: true}, postgres.Moved)
}

func write(ctx context.Context, db *postgres.DB, out io.Writer, manifest Manifest, allowedMarkers ...postgres.Marker) (Manifest, error) {
	archive := zip.NewWriter(out)

	err := inCopyTx(ctx, db, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if err := manifest.describe(ctx, tx, allowedMarkers); err != nil {
			return err
		}

		for i, table := range manifest.Tables {
			file, err := manifest.create(archive, table.Name+tableSuffix)
			if err != nil {
				return err
			}

			copied, err := tx.Conn().PgConn().CopyTo(ctx, file, "COPY "+manifest.rowsOf(table)+" TO STDOUT")
			if err != nil {
				return fmt.Errorf("copy %s: %w", table.Name, err)
			}

			manifest.Tables[i].Rows = copied.RowsAffected()
		}

		return nil
	})
	if err != nil {
		return manifest, err
	}

	file, err := manifest.create(archive, manifestName)
	if err != nil {
		return manifest, err
	}

	if err := json.NewEncoder(file).Encode(manifest); err != nil {
		return manifest, err
	}

	return manifest, archive.Close()
}

// published selects, by table, the rows that are not the preparation of a coming burst. That has not happened, and is worked out again.
var published = map[string]string{
	"automation_preparations": "false",
	"automation_job_runs":     "preparation_id IS NULL OR preparation_id NOT IN (SELECT id FROM automation_preparations)",
	"events":                  "position > 0",
}

func (m Manifest) rowsOf(table Table) string {
	condition, found := published[table.Name]
	if !found || !slices.Contains(namesOf(m.Tables), "automation_preparations") {
		return table.sql()
	}

	return "(SELECT " + quote(table.Columns...) + " FROM " + quote(table.Name) + " WHERE " + condition + ")"
}

func (m *Manifest) describe(ctx context.Context, tx pgx.Tx, allowedMarkers []postgres.Marker) (err error) {
	if m.Schema, err = postgres.SchemaVersion(ctx, tx.Conn(), allowedMarkers...); err != nil {
		return err
	}

	if m.Schema == 0 {
		return errors.New("the database holds no Dakik, so there is nothing to back up")
	}

	if m.Tables, err = listTables(ctx, tx, m.Schema); err != nil {
		return err
	}

	// A table that a migration rewrote meanwhile would look empty.
	if _, err := tx.Exec(ctx, "LOCK "+quote(namesOf(m.Tables)...)+" IN ACCESS SHARE MODE"); err != nil {
		return err
	}

	return tx.QueryRow(ctx, selectTimeAndSequences, namesOf(m.Tables)).Scan(&m.TakenAt, &m.Sequences)
}

func (m Manifest) create(archive *zip.Writer, name string) (io.Writer, error) {
	return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: m.TakenAt})
}
