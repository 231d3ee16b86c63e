// Package migrations embeds the versioned SQL that builds the schema. A released file is never edited.
package migrations

import "embed"

// Files holds the migrations in goose's format.
//
//go:embed *.sql
var Files embed.FS
