// Command migration writes the next file in ent/migrations: the SQL that takes a migrated database to ent/schema.
// Run it from the module's root, and read what it wrote. It does not notice a changed CHECK, but a test does.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/dakik-dev/dakik/ent/migrate"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

const folder = "ent/migrations"

// definition finds where a column or a constraint begins, to give each a line of its own.
var definition = regexp.MustCompile(`(?:(,) |(\())("\w+" [a-z]|PRIMARY KEY|CONSTRAINT)`)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: make migration NAME=what_changed")
	}

	if err := write(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(ctx context.Context, name string) error {
	statements, err := diff(ctx)
	if err != nil {
		return err
	}

	if statements == "" {
		return errors.New("the migrations already match ent/schema")
	}

	earlier, err := filepath.Glob(filepath.Join(folder, "*.sql"))
	if err != nil {
		return err
	}

	path := filepath.Join(folder, fmt.Sprintf("%05d_%s.sql", len(earlier)+1, name))
	fmt.Println(path)

	statements = definition.ReplaceAllString(statements, "$1$2\n  $3")

	return os.WriteFile(path, []byte("-- +goose Up\n"+statements), 0o644)
}

func diff(ctx context.Context) (string, error) {
	scratch, err := builtin.StartTemporary(ctx, builtin.Config{})
	if err != nil {
		return "", err
	}
	defer scratch.Stop() //nolint:errcheck // Nothing in it is kept.

	db, err := postgres.Open(ctx, scratch.URL())
	if err != nil {
		return "", err
	}
	defer db.Close()

	if err := db.Migrate(ctx); err != nil {
		return "", err
	}

	var statements strings.Builder

	err = db.Schema.WriteTo(ctx, &statements, migrate.WithDropColumn(true), migrate.WithDropIndex(true))

	return statements.String(), err
}
