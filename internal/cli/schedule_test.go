package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestPreviewAcrossDaylightSaving(t *testing.T) {
	const expected = `DAY  Europe/Berlin              UTC
Sat  2027-03-27 06:00:00+01:00  2027-03-27 05:00:00Z
Sun  2027-03-28 06:00:00+02:00  2027-03-28 04:00:00Z
`

	for _, schedule := range [][]string{{"0 6 * * *"}, {"--cron", "0 6 * * *"}} {
		require.Equal(t, result{stdout: expected},
			execute(t.Context(), nil, split("schedule preview --timezone Europe/Berlin --after 2027-03-27 --count 2", schedule...)))
	}
}

func TestPreviewIncludesTheWholeOfTheLastDay(t *testing.T) {
	got := execute(t.Context(), nil,
		split("schedule --json preview --every 23h --after 2027-01-01 --valid-from 2027-05-01 --valid-to 2027-05-02"))

	require.NoError(t, got.err)
	requireFields(t, `{"times": ["2027-05-01T00:00:00Z", "2027-05-01T23:00:00Z", "2027-05-02T22:00:00Z"]}`,
		decode(t, got.stdout, &automationv1.PreviewScheduleResponse{}))
}

func TestPreviewErrors(t *testing.T) {
	for flags, wantErr := range map[string]string{
		"":                         "give a schedule",
		"@daily --every 1h":        "give one schedule",
		"@daily --count 1001":      "count",
		"--every 0":                "schedule_expr",
		"--at 2001-01-01T00:00Z":   "schedule_expr",
		"@daily --after yesterday": "--after",
	} {
		require.ErrorContains(t, execute(t.Context(), nil, split("schedule preview "+flags)).err, wantErr, flags)
	}
}
