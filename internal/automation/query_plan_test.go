package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// The planner is told that the tables are empty, and caches its plans while they are. Then they fill, and one device
// drains part of a long queue. Reading a table or a queue for each command would come to millions of rows.
func TestWorkFollowsTheCommandsAndNotTheTables(t *testing.T) {
	f := newFixture(t)

	tables := []string{"automation_jobs", "automation_job_runs", "events"}
	postgrestest.Mislead(t, f.DatabaseURL, tables...)

	warmUp := f.create(`"enabled": false`)

	for range 30 {
		f.trigger(warmUp)
		f.trigger(warmUp)
		f.ack(f.one(0))
		f.ack(f.one(0))
	}

	const jobs, backlog, drained = 4000, 1000, 200

	createMany(t, f.Server, jobs, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i), longTimeouts) })
	require.Len(t, f.advance(time.Minute), jobs)

	f.create(everyMinute, keepAll, longTimeouts)
	f.Clock.Advance(backlog * time.Minute)

	for range drained {
		f.ack(f.one(0))
	}

	read := postgrestest.RowsRead(t, f.DatabaseURL, tables...)
	t.Logf("read %d rows", read)
	require.Less(t, read, 20*(jobs+backlog))
}
