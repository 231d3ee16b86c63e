package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// waterAtNight has pump-1 run for two and a half hours, from 23:00 on 1 March in Istanbul.
func waterAtNight(t *testing.T) *shell {
	t.Helper()

	s := newShell(t)
	s.Advance(time.Date(2027, 3, 1, 20, 0, 0, 0, time.UTC).Sub(s.Clock.Now()))
	s.mustRun(`run send --device pump-1 --command PUMP_START --payload {"duration_sec":9000} --label crop=peach`)
	s.mustRun("device update pump-1 --label well==w1")
	s.Dispatch()

	output, err := structpb.NewStruct(map[string]any{"litres": 1200.5, "a;b": 1})
	require.NoError(t, err)

	_, err = s.Gateway.ReportResults(t.Context(),
		&automationv1.ReportResultsRequest{Results: []*automationv1.Result{{RunId: 1, Attempt: 1, Output: output}}})
	require.NoError(t, err)

	s.Advance(5 * time.Hour)

	return s
}

func TestUsageOfLocalDays(t *testing.T) {
	s := waterAtNight(t)

	const firstDay = " --from 2027-03-01 --until 2027-03-01 --timezone Europe/Istanbul"

	require.Equal(t, strings.Fields(`DEVICE COMMAND HOURS UNCONFIRMED RUNS OUTPUTS
		pump-1 PUMP_START 1.00 0.00 1 a;b=1, litres=1200.5
		TOTAL PUMP_START 1.00 0.00 1 a;b=1, litres=1200.5`), strings.Fields(s.mustRun("usage"+firstDay).stdout))

	requireFields(t, `{"usages": [{"group": "=w1", "command_type": "PUMP_START", "hours": 1.5}], "totals": [{"command_type": "PUMP_START", "hours": 1.5}]}`,
		decode(t, s.mustRun("usage --from 2027-03-02 --timezone Europe/Istanbul --group-by well --json").stdout, &automationv1.GetUsageResponse{}))

	require.Equal(t, "\uFEFFgroup;command_type;hours;unconfirmed_hours;run_count;\"output.a;b\";output.litres\r\n'=w1;PUMP_START;1;0;1;1;\"1200,5\"\r\n",
		s.mustRun("usage export --group-by well --separator semicolon"+firstDay).stdout)

	s.requireError("give --timezone", "usage --from 2027-03-01")
	s.requireError("before the start of the period", "usage --from 2027-03-05 --until 2027-03-01 --timezone UTC")
}

func TestUsageSaysWhyItHasNothingToShow(t *testing.T) {
	s := waterAtNight(t)

	require.Contains(t, s.mustRun("usage --from 2027-02-01 --until 2027-02-02 --timezone UTC").stderr, "Nothing that matches ran in this period.")

	for _, verb := range []string{"usage", "usage export"} {
		require.Contains(t, s.mustRun(verb+" --from 2027-03-01 --timezone UTC --group-by wel").stderr, `has the label "wel"`)
		require.Empty(t, s.mustRun(verb+" --from 2027-03-01 --timezone UTC --group-by well").stderr)
	}
}

func TestRunsAreFilteredByFlags(t *testing.T) {
	s := waterAtNight(t)

	for flags, want := range map[string]int{
		"--from 2027-03-01 --until 2027-03-01 --label crop=peach --command PUMP_START": 1,

		"--from 2027-03-02": 0, "--until 2027-02-28": 0, "--label crop=plum": 0, "--command PUMP_STOP": 0, "--hold 1": 0,
	} {
		for _, verb := range []string{"list", "export"} {
			require.Equal(t, want, strings.Count(s.mustRun("run "+verb+" --timezone Europe/Istanbul "+flags).stdout, "pump-1"), verb+" "+flags)
		}
	}
}
