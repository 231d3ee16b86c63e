package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func TestWorkingDaysAndHolidaysAreShownAsTheyAreWritten(t *testing.T) {
	t.Parallel()

	s := newShell(t)

	require.Regexp(t, `(?s)Reminder time: +15:00\n.*Working days: +mon-thu,sun\nHolidays: +2027-03-09..2027-03-11,2027-04-23\n`,
		s.mustRun("notification set --working-days sun-thu --holidays 2027-04-23 --holidays 2027-03-09..2027-03-11 --reminder-time 15:00").stdout)
	requireFields(t, `{"holidays": ["2027-03-09", "2027-03-10", "2027-03-11", "2027-04-23"],
		"working_days": ["WEEKDAY_MONDAY", "WEEKDAY_TUESDAY", "WEEKDAY_WEDNESDAY", "WEEKDAY_THURSDAY", "WEEKDAY_SUNDAY"]}`, s.settings())

	require.Regexp(t, `(?s)Reminder time: +none\n.*Working days: +every day\nHolidays: +none\n`,
		s.mustRun("notification set --clear working-days,holidays,reminder-time").stdout)

	s.requireError(`--working-days: "hafta" is not a day`, "notification set --working-days hafta")
	s.requireError(`--holidays: "23.04.2027" is not a date`, "notification set --holidays 23.04.2027")
	s.requireError("--reminder-time: 08:00 is not after --approval-time", "notification set --reminder-time 08:00")
}

func TestDaysAheadAreApprovedAsARange(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()

	for _, date := range []string{"2027-02-28", "2027-04-01", "tomorrow"} {
		s.requireError("<date>: ", "notification prepare "+date)
	}

	s.mustRun("notification prepare")
	require.Regexp(t, `(?s)Day: +2027-03-02\n.*Stage: +waits for approval`, s.mustRun("notification prepare 2027-03-02").stdout)

	s.requireError("2027-03-03 has no record, so nothing was approved; dakik notification prepare DATE", "notification approve 2027-03-02 --through 2027-03-03")
	s.requireError("--through: ", "notification approve 2027-03-02 --through "+today)

	s.mustRun("notification prepare 2027-03-03")

	approved := s.mustRun("notification approve 2027-03-02 --through 2027-03-03").stdout
	require.Equal(t, []string{"2027-03-02", "2027-03-03"}, firstColumn(approved))
	require.Regexp(t, `2027-03-03 +approved +4: 3 pending, 1 excluded +goes out at its notification time`, approved)
	s.requireError("dakik notification exclude DATE --all-pending", "notification cancel 2027-03-03")

	s.Clock.Advance(24 * time.Hour)
	s.tick()

	require.Equal(t, []string{"2027-03-03", "2027-03-02"}, firstColumn(s.mustRun("notification list --upcoming").stdout))
	require.Regexp(t, `2027-03-02 +sent .* all mailed\n2027-03-01 +cancelled .* LOST, as nobody approved it\n`, s.mustRun("notification list").stdout)
}

func TestADayOnWhichDakikWasDownSaysSo(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()
	s.tick()
	s.Clock.Advance(48 * time.Hour)
	s.tick()

	shown := s.mustRun("notification get 2027-03-02").stdout
	require.Regexp(t, `Status: +cancelled\nStage: +LOST, as Dakik was not running\n`, shown)
	require.NotRegexp(t, "Prepared|Approvers mailed", shown)
}

func TestEnableAsksWhatToDoWithOverdueGreetings(t *testing.T) {
	t.Parallel()

	for action, want := range map[string]struct{ said, counts string }{
		"send":    {`Overdue people mailed late: +3`, "4: 3 sent, 1 excluded"},
		"exclude": {`Overdue people excluded: +3`, "4: 4 excluded"},
	} {
		s := newMailShell(t, "").enable()
		s.mustRun("notification prepare")
		s.mustRun("notification approve " + today)
		s.mustRun("notification disable")

		require.Contains(t, s.mustRun("notification get").stdout, "paused: the daily mail is off")
		require.Regexp(t, `People mailed at once: +3`, s.mustRun("notification enable --dry-run").stdout)

		s.Clock.Advance(72 * time.Hour)
		s.requireError("dakik notification enable", "notification prepare")
		s.requireError("(3); add --overdue send to mail them late, or --overdue exclude", "notification enable")
		s.requireError("--overdue", "notification enable --overdue later")
		require.False(t, s.settings().GetEnabled())

		require.Regexp(t, want.said, s.mustRun("notification enable --overdue "+action).stdout)
		s.tick()
		require.Contains(t, s.mustRun("notification get "+today).stdout, want.counts)
	}
}

func TestAChangeOfZoneThatLosesADayNeedsAConfirmation(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()
	s.mustRun("notification prepare")
	s.Clock.Advance(16 * time.Hour)

	s.requireError(today+" would be over without approval, and nobody would be mailed for it; approve it first, or add --confirm-lost-days",
		"notification set --timezone Europe/Istanbul")
	require.Regexp(t, "DAYS LOST: +"+today, s.mustRun("notification set --timezone Europe/Istanbul --dry-run").stdout)
	require.Equal(t, "UTC", s.settings().GetTimezone())

	require.NotContains(t, s.mustRun("notification set --timezone Europe/Berlin").stdout, "LOST")

	changed := s.mustRun("notification set --timezone Europe/Istanbul --confirm-lost-days --json").stdout
	require.Equal(t, []string{today}, decode(t, changed, &notificationv1.UpdateSettingsResponse{}).GetLostDates())
	require.Equal(t, "Europe/Istanbul", s.settings().GetTimezone())
}
