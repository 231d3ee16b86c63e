// Package migrations embeds the versioned SQL that builds the schema. A released file is never edited.
package migrations

import "embed"

// Files holds the migrations. Each runs whole, in one transaction that has every table to itself.
//
//go:embed *.sql
var Files embed.FS

// Latest is the version of the last migration. They are numbered from 1, with no gaps.
func Latest() int64 {
	files, _ := Files.ReadDir(".") // The root of an embed.FS always exists.

	return int64(len(files))
}
