package backup_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/app"
)

func TestALineGoesOnAfterAMove(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.formLine()
	s.switchToRestored(s.backUp(), s.Clock.Now())

	for _, next := range []string{"bore-2 PUMP_START 05:59", "bore-3 PUMP_START 05:59"} {
		s.advance(59 * time.Minute)
		require.Empty(t, s.ackCommands())

		s.advance(2 * time.Minute)
		require.Equal(t, []string{next}, s.ackCommands())
	}
}

// restoreUnconfirmed releases the write-off's hold although no device has answered its stop.
func (s *harness) restoreUnconfirmed(path string) app.WrittenOff {
	s.t.Helper()

	done := s.restore(path)
	s.call(automation+"ReleaseHold", `{"id": %d}`, done.HoldID)
	s.advance(time.Minute)

	return done
}

func TestWhatWasOnAtTheBackupKeepsItsPlaceAfterAWriteOff(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.formLine()

	require.EqualValues(t, 2, s.restoreUnconfirmed(s.backUp()).Runs)
	s.startPump("bore-3")

	s.advance(58 * time.Minute)
	require.Empty(t, s.ackCommands())

	// The runs that were waiting may have gone meanwhile, and so never go again.
	s.advance(10 * time.Minute)
	require.Equal(t, []string{"bore-3 PUMP_START 06:00"}, s.ackCommands())

	s.advance(3 * time.Hour)
	require.Empty(t, s.ackCommands())
}

func TestWhatMayHaveStartedSinceTheBackupKeepsItsPlaceAfterAWriteOff(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.formLine()

	path := s.backUp()

	s.advance(61 * time.Minute)
	require.Equal(t, []string{"bore-2 PUMP_START 05:59"}, s.ackCommands())

	s.restoreUnconfirmed(path)
	s.startPump("bore-1")

	s.advance(58 * time.Minute)
	require.Empty(t, s.ackCommands(), "bore-2 is still on")

	s.advance(10 * time.Minute)
	require.Equal(t, []string{"bore-1 PUMP_START 07:01"}, s.ackCommands())
}

func TestAJobThatFellDueSinceTheBackupKeepsItsPlaceAfterAWriteOff(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.call(automation+"CreateLimit", `{"limit": {"name": "well", "max_active": 1}}`)
	s.call(automation+"CreateJob", `{"job": {"device_id": "bore-1", "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 6 * * *",
		"command_type": "PUMP_START", "command_payload": {"duration_sec": 3600}}}`)

	path := s.backUp()

	s.advance(time.Minute)
	require.Equal(t, []string{"bore-1 PUMP_START 06:00"}, s.ackCommands())

	s.restoreUnconfirmed(path)
	s.startPump("bore-2")

	s.advance(58 * time.Minute)
	require.Empty(t, s.ackCommands(), "bore-1 is still on")

	s.advance(10 * time.Minute)
	require.Equal(t, []string{"bore-2 PUMP_START 06:01"}, s.ackCommands())
}
