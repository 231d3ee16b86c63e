package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// requireSeenNow checks which devices' last_seen_at is the present.
func (f *fixture) requireSeenNow(devices ...string) {
	f.t.Helper()

	var seen []string

	require.NoError(f.t, postgrestest.Connect(f.t, f.DatabaseURL).QueryRow(f.t.Context(),
		`SELECT array_agg(id) FROM automation_device_states WHERE last_seen_at = $1`, f.Clock.Now()).Scan(&seen))
	require.ElementsMatch(f.t, devices, seen)
}

func TestHeartbeatsMoveOnlyRegisteredDevicesInScope(t *testing.T) {
	f := newFixture(t)
	f.moveToFarm("ours", "north")
	f.moveToFarm("theirs", "south")
	f.none(time.Second)

	unknown, err := f.northGateway().ReportHeartbeats(t.Context(), "theirs", "ours", "typo", "typo")
	require.NoError(t, err)
	require.Equal(t, []string{"theirs", "typo"}, unknown)
	f.requireSeenNow("ours")

	strangers := make([]string, 1500)
	for i := range strangers {
		strangers[i] = fmt.Sprint("stranger-", i)
	}

	unknown, err = f.ReportHeartbeats(t.Context(), append(strangers, "theirs")...)
	require.NoError(t, err)
	require.Equal(t, strangers, unknown)
	f.requireSeenNow("ours", "theirs")
}

func TestAHeartbeatWaitsForNoLock(t *testing.T) {
	f := newFixture(t)
	f.moveToFarm("locked", "north")
	f.moveToFarm("free", "north")
	f.none(time.Second)

	_, err := postgrestest.Connect(t, f.DatabaseURL).Exec(t.Context(),
		`BEGIN; SELECT FROM automation_devices FOR UPDATE; SELECT FROM automation_device_states WHERE id = 'locked' FOR UPDATE`)
	require.NoError(t, err)

	unknown, err := f.ReportHeartbeats(t.Context(), "locked", "free")
	require.NoError(t, err)
	require.Empty(t, unknown)
	f.requireSeenNow("free")
}
