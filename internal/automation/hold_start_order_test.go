package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestAStopIsSentWhileHoldsHaveYetToStart(t *testing.T) {
	f := newFixture(t)
	f.mustImport(calendarOf("UID:a DTSTART:"+dateIn(0), "UID:b DTSTART:"+dateIn(0)), `"all": true`)
	safe := f.send(stop)

	_, err := f.Replica.Automation.Dispatch(t.Context(), store.ShardOf("pump"))
	require.NoError(t, err)
	require.Equal(t, 1, f.count("automation_holds WHERE awaits_start"))
	f.requireState(safe.GetId(), "sent")
}

func TestALargeStopReachesItsDevicesBeforeACalendarsHolds(t *testing.T) {
	f := newFixture(t)
	f.create(atNoon)
	f.mustImport(calendarOf("UID:a DTSTART:"+dateIn(0)), emergency)
	ordered, shard := f.hold(emergency).GetHold().GetId(), store.ShardOf("pump")

	// As if both were on too many devices to reach at once.
	require.NoError(t, f.exec(`INSERT INTO automation_hold_batches (hold_id, shard, device_ids) SELECT id, $1, '["pump"]' FROM automation_holds ORDER BY id`, shard))

	work, err := store.FindWork(t.Context(), postgrestest.Open(t, f.DatabaseURL), shard, []string{}, store.Period{}, time.Time{}, six)
	require.NoError(t, err)
	require.Equal(t, ordered, work.HoldBatch.HoldID)
}
