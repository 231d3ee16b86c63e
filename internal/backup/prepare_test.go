package backup_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const neverBackedUp = "automation_preparations"

func TestABackupHasNothingOfAPreparedBurst(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.call(automation+"CreateJob", `{"job": {"device_id": "pump", "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 6 * * *",
		"command_type": "PUMP_START", "command_payload": {"duration_sec": 60}}}`)

	prepared := func() (rows int) {
		require.NoError(t, postgrestest.Connect(t, s.DatabaseURL).QueryRow(t.Context(), `
			SELECT (SELECT count(*) FROM automation_job_runs) + (SELECT count(*) FROM automation_preparations)
				+ (SELECT count(*) FROM events WHERE position < 0)`).Scan(&rows))

		return rows
	}

	s.advance(59 * time.Second)
	s.Prepare()
	require.Equal(t, 3, prepared())

	s.switchToRestored(s.backUp(), s.Clock.Now())
	require.Zero(t, prepared())

	s.advance(time.Second)
	require.Equal(t, []string{"pump PUMP_START 06:00"}, s.ackCommands())
}
