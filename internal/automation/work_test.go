package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// rowsRead returns how many rows of jobs, runs and events the database has read so far.
func (f *farm) rowsRead() (rows int) {
	f.t.Helper()

	// A connection hands in its counts as it closes.
	postgrestest.CutOff(f.t, f.DatabaseURL)()

	require.NoError(f.t, postgrestest.Connect(f.t, f.DatabaseURL).QueryRow(f.t.Context(), `
		SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables
		WHERE relname IN ('automation_jobs', 'automation_job_runs', 'events')`).Scan(&rows))

	return rows
}

// The planner is told that the tables are empty, and caches its plans while they are. Then they fill, and one device
// drains part of a long queue. Reading a table or a queue for each command would come to millions of rows.
func TestWorkFollowsTheCommandsAndNotTheTables(t *testing.T) {
	f := newFarm(t)

	for _, table := range []string{"automation_jobs", "automation_job_runs", "events"} {
		require.NoError(t, f.exec("ALTER TABLE "+table+" SET (autovacuum_enabled = false)"))
	}

	require.NoError(t, f.exec("VACUUM ANALYZE"))

	warmUp := f.create(`"enabled": false`)

	for range 30 {
		f.trigger(warmUp)
		f.trigger(warmUp)
		f.ack(f.one(0))
		f.ack(f.one(0))
	}

	const jobs, backlog, drained = 4000, 1000, 200

	createMany(t, f.Server, jobs, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i), patient) })
	require.Len(t, f.advance(time.Minute), jobs)

	f.create(everyMinute, keepAll, patient)
	f.Clock.Advance(backlog * time.Minute)

	for range drained {
		f.ack(f.one(0))
	}

	read := f.rowsRead()
	t.Logf("read %d rows", read)
	require.Less(t, read, 20*(jobs+backlog))
}
