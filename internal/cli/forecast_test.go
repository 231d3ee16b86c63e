package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// waterDaily gives each device half an hour at 09:00 in its zone. In Istanbul that is a minute after the clock's start.
func (s *shell) waterDaily(deviceIDs ...string) {
	s.t.Helper()

	for _, id := range deviceIDs {
		_, err := s.Automation.CreateJob(s.t.Context(), decode(s.t, `{"job": {"device_id": "`+id+`", "name": "morning",
			"schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 9 * * *", "command_type": "PUMP_START",
			"command_payload": {"duration_sec": 1800}}}`, &automationv1.CreateJobRequest{}))
		require.NoError(s.t, err)
	}
}

func newForecastShell(t *testing.T) *shell {
	t.Helper()

	s := newWellShell(t)
	s.mustRun("limit create wells --group-by well --max-active 2")
	s.waterDaily("pump-1", "pump-2", "pump-3")

	return s
}

func TestForecastSaysWhatWaitsInTheDevicesZone(t *testing.T) {
	s := newForecastShell(t)

	shown := s.mustRun("forecast --until 2027-03-01")
	require.Len(t, firstColumn(shown.stdout), 3)
	require.Regexp(t, `2027-03-01 09:00:00\+03:00 +w07 +pump-1 +morning +PUMP_START .* 09:00:00 to 09:30:00 +on time`, shown.stdout)
	require.Regexp(t, `pump-3 .* 09:30:00 to 10:00:00 +waits 30m0s for limit wells`, shown.stdout)
	require.Contains(t, shown.stderr, "2 on time, 1 delayed, 0 held, 0 lost.")
	require.NotContains(t, shown.stderr, "does not fit")

	require.Regexp(t, `north +pump-3 .* 06:30:00 to 07:00:00`, s.mustRun("forecast --device pump-3 --timezone UTC --group-by farm").stdout)
	require.Empty(t, s.runs())
}

func TestForecastKeepsToItsDevicesAndPeriod(t *testing.T) {
	s := newForecastShell(t)

	for flags, want := range map[string]int{
		"":                                     21,
		"--device pump-3":                      7,
		"--label well=w07":                     21,
		"--label well=w08":                     0,
		"--from 2027-03-10 --for 2d":           6,
		"--from 2027-03-10 --until 2027-03-12": 9,
	} {
		require.Len(t, decode(t, s.mustRun("forecast --json "+flags).stdout, &automationv1.ForecastResponse{}).GetRuns(), want, flags)
	}

	cut := s.mustRun("forecast --limit 4")
	require.Len(t, firstColumn(cut.stdout), 4)
	require.Regexp(t, `(?s)raise --limit.*14 on time, 7 delayed`, cut.stderr)
}

func TestForecastShowsWhatIsHeldAdjustedAndLost(t *testing.T) {
	s := newForecastShell(t)
	s.mustRun("job update 3 --max-lateness 10m")
	s.mustRun("hold create --all --reason canal --from 2027-03-02 --until 2027-03-02 --timezone Europe/Istanbul")
	s.mustRun("adjustment create --name spring --percent 50 --all --from 2027-03-03 --timezone Europe/Istanbul")

	shown := s.mustRun("forecast --until 2027-03-03")
	require.Regexp(t, `2027-03-01 .* pump-3 .* - +lost: .*\(limit wells\)`, shown.stdout)
	require.Regexp(t, `2027-03-02 .* pump-1 .* - +held: .*canal`, shown.stdout)
	require.Regexp(t, `2027-03-03 .* pump-1 .* to 09:15:00 +on time; adjusted to 50%`, shown.stdout)
	require.Contains(t, shown.stderr, "The plan does not fit. The first to suffer is pump-3, due 2027-03-01 09:00:00+03:00")
}

func TestSavingAJobWarnsOfAPlanThatDoesNotFit(t *testing.T) {
	s := newWellShell(t)
	s.mustRun("limit create wells --group-by well --max-active 1")
	s.waterDaily("pump-1")

	const create = `job create --device pump-2 --name late --every 1d --at-time 09:10 --command PUMP_START --payload {"duration_sec":600} --max-lateness 5m`

	for _, line := range []string{create + " --valid-from 2027-06-01 --dry-run", create} {
		require.Regexp(t, `does not fit.*: 7\.\n  2027-0[36]-01 09:10:00\+03:00  pump-2  late  lost: .*limit wells`, s.mustRun(line).stderr)
	}

	require.Contains(t, s.mustRun("job update 2 --max-lateness 20m30s").stderr, "under a minute to spare")
	require.Empty(t, s.mustRun("job update 2 --max-lateness 5m --json").stderr)
	require.Empty(t, s.mustRun("job update 2 --max-lateness 1h").stderr)
	require.Contains(t, s.mustRun("job update 2 --valid-from 2030-01-01").stderr, "could not be worked out")
}

func TestANewHoldOrAdjustmentIsShownInTheZoneGiven(t *testing.T) {
	s := newWellShell(t)

	for _, create := range []string{"hold create --reason canal", "adjustment create --name may --percent 70"} {
		require.Regexp(t, `2030-05-01 00:00:00\+03:00\nUntil: +2030-05-03 00:00:00\+03:00`,
			s.mustRun(create+" --all --from 2030-05-01 --until 2030-05-02 --timezone Europe/Istanbul").stdout)
	}
}

func TestForecastRefusals(t *testing.T) {
	s := newForecastShell(t)

	s.requireError("--timezone", "forecast --timezone Mars/Olympus")
	s.requireError("--from", "forecast --from soon")
	s.requireError("--for", "forecast --until 2027-03-05 --for 1d")
	s.requireError("must be after", "forecast --until 2027-02-01")
	s.requireError("more than a year ahead", "forecast --until 2029-01-01")
	s.requireError("pump-9", "forecast --device pump-9")
}
