package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func (f *fixture) count(table string) (rows int) {
	f.t.Helper()
	require.NoError(f.t, postgrestest.Connect(f.t, f.DatabaseURL).QueryRow(f.t.Context(), "SELECT count(*) FROM "+table).Scan(&rows))

	return rows
}

func (f *fixture) purgeAfter(wait time.Duration) {
	f.t.Helper()
	f.Clock.Advance(wait)
	require.NoError(f.t, f.Replica.Purge(f.t.Context()))
}

func TestRetentionPurgesWhatHasEndedAndNothingElse(t *testing.T) {
	f := newFixture(t)
	kept, deleted := f.create(`"enabled": false`), f.create(`"enabled": false`)

	for _, job := range []*automationv1.Job{kept, deleted} {
		f.trigger(job)
		f.ack(f.one(0))
	}

	_, err := f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: deleted.GetId()})
	require.NoError(t, err)

	ended := f.send(stop, `"request_id": "ended"`)
	f.ack(f.one(0))
	open := f.send(stop, `"request_id": "open"`)

	require.NoError(t, f.release(f.hold(`"all": true`)))
	f.hold(`"all": true`)

	f.purgeAfter(89 * day)
	require.Len(t, f.runs(nil), 4)
	require.Equal(t, ended.GetId(), f.send(stop, `"request_id": "ended"`).GetId())

	f.purgeAfter(2 * day)
	f.requireStates(nil, "queued")
	require.Equal(t, 2, f.count("automation_jobs"))
	require.Equal(t, 1, f.count("automation_holds"))
	require.Equal(t, open.GetId(), f.send(stop, `"request_id": "open"`).GetId())
	require.NotEqual(t, ended.GetId(), f.send(stop, `"request_id": "ended"`).GetId())

	require.Greater(t, f.count("audit_entries"), 1)
	f.purgeAfter(300 * day)
	require.Equal(t, 1, f.count("audit_entries"))
}

func TestAPurgedCursorIsOutOfRange(t *testing.T) {
	f := newFixture(t)

	for range 2 {
		f.send(stop)
		f.ack(f.one(0))
		f.purgeAfter(4 * day)
	}

	f.requireOutOfRange(1)
	require.Len(t, f.watch(2), 2)
	require.Len(t, f.watch(0), 2)
}
