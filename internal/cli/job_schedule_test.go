package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const pumpJob = `job create --device pump-1 --command PUMP_START --payload {"duration_sec":120}`

func TestEveryFewDaysAtATimeInTheDevicesZone(t *testing.T) {
	s := newShell(t)
	s.mustRun("device create pump-1 --timezone America/Lima")

	require.Regexp(t, `Zone: +follows the device's`, s.mustRun(pumpJob, "--every=3d", "--at-time=05:00", "--valid-from=2027-04-01").stdout)
	requireFields(t, `{"schedule_type": "SCHEDULE_TYPE_RRULE", "schedule_expr": "FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0",
		"valid_from": "2027-04-01T05:00:00Z", "next_run_at": "2027-04-01T10:00:00Z"}`, s.job(1))

	s.mustRun("job update 1 --rrule FREQ=WEEKLY;BYDAY=SA")
	require.True(t, s.job(1).GetTimezoneFromDevice())

	s.mustRun("job update 1 --timezone America/Lima")
	require.False(t, s.job(1).GetTimezoneFromDevice())
}

func TestASunJobWithALocationAndAWindow(t *testing.T) {
	s := newShell(t)
	s.mustRun("device create pump-1 --timezone Europe/Istanbul --location 37.87,32.48")

	require.Regexp(t, `Location: +-34.19,142.16`,
		s.mustRun(pumpJob, "--sun=sunset+1h", "--location=-34.19,142.16", "--timezone=Australia/Melbourne", "--window=22:00-06:00").stdout)
	require.Contains(t, s.mustRun("job list --schedule-type sun").stdout, "sunset+1h, within 22:00-06:00 (Australia/Melbourne)")

	shown := s.mustRun("job update 1 --clear timezone,location,window").stdout
	require.Regexp(t, `Schedule: +sunset\+1h \(Europe/Istanbul\)`, shown)
	require.Regexp(t, `Location: +follows the device's`, shown)
}

func TestPreviewOfTheSunAndOfRules(t *testing.T) {
	preview := func(flags string) result { return execute(t.Context(), nil, split("schedule preview "+flags)) }

	require.Contains(t, preview("--sun sunrise-30m --location 37.87,32.48 --after 2037-06-21").stdout, "2037-06-21 01:58")
	require.Contains(t, preview("--every 3d --at-time 05:00 --after 2037-06-21").stdout, "2037-06-24 05:00")

	for flags, message := range map[string]string{
		"--sun sunrise":                 "--sun needs --location",
		"--cron @daily --at-time 05:00": "--at-time needs --every",
		"--every 12h --at-time 05:00":   "whole days",
		"--every 3d --at-time 5am":      "not a time of day",
	} {
		require.ErrorContains(t, preview(flags).err, message)
	}
}
