//go:build e2e

package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/dakiktest/crowd"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestACrowdOfIdleAndWrongClientsHoldsNoConnectionAndStopsNoCommand(t *testing.T) {
	database := startDatabase(t)
	s := launchCapped(t, memoryCap, "--database-url", database).ready()
	received := acknowledgeEverything(t, s)

	others, err := crowd.Connect(t.Context(), s.url, adminKey)
	require.NoError(t, err)

	jobs := createJobsOfEverySecond(t, s)
	end := jobs[0].GetNextRunAt().AsTime().Add(2 * time.Second)

	for _, job := range jobs {
		s.awaitAck(job.GetId(), end)
		requireEveryOccurrenceOnce(t, job, s.runs(job.GetId()), end, received)
	}

	watcher := postgrestest.Connect(t, database)

	require.Eventually(t, func() bool {
		var inUse int

		err := watcher.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity
			WHERE application_name LIKE 'dakik/%' AND state <> 'idle'`).Scan(&inUse)

		return err == nil && inUse == 0
	}, waitTimeout, 10*time.Millisecond, "there is a moment at which no connection is in use")

	s.awaitAck(jobs[0].GetId(), time.Now())

	require.GreaterOrEqual(t, others.Refusals.Load(), int64(crowd.Size))
	require.NoError(t, others.Close())
}
