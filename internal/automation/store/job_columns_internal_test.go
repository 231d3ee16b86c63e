package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/internal/list"
)

func TestJobColumnsAreThoseOfTheSchema(t *testing.T) {
	// A job's shard follows from its device, and a deleted job is never read.
	listed := append(list.Map(jobColumns, func(c jobColumn) string { return c.name }), job.FieldShard, job.FieldDeletedAt)

	require.ElementsMatch(t, job.Columns, listed)
}
