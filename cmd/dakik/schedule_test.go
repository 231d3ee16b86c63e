package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestPreviewAcrossDaylightSaving(t *testing.T) {
	const expected = `DAY  Europe/Berlin              UTC
Sat  2027-03-27 06:00:00+01:00  2027-03-27 05:00:00Z
Sun  2027-03-28 06:00:00+02:00  2027-03-28 04:00:00Z
`

	for _, schedule := range [][]string{{"0 6 * * *"}, {"--cron", "0 6 * * *"}} {
		require.Equal(t, outcome{stdout: expected},
			execute(t.Context(), nil, split("schedule preview --timezone Europe/Berlin --after 2027-03-27 --count 2", schedule...)))
	}
}

func TestPreviewIncludesTheWholeOfTheLastDay(t *testing.T) {
	result := execute(t.Context(), nil,
		split("schedule --json preview --every 23h --after 2027-01-01 --valid-from 2027-05-01 --valid-to 2027-05-02"))

	require.NoError(t, result.err)
	requireFields(t, `{"times": ["2027-05-01T00:00:00Z", "2027-05-01T23:00:00Z", "2027-05-02T22:00:00Z"]}`,
		decode(t, result.stdout, &automationv1.PreviewScheduleResponse{}))
}

func TestPreviewRefusals(t *testing.T) {
	for flags, complaint := range map[string]string{
		"":                         "give a schedule",
		"@daily --every 1h":        "give one schedule",
		"@daily --count 1001":      "count",
		"--every 0":                "schedule_expr",
		"--at 2001-01-01T00:00Z":   "schedule_expr",
		"@daily --after yesterday": "--after",
	} {
		require.ErrorContains(t, execute(t.Context(), nil, split("schedule preview "+flags)).err, complaint, flags)
	}
}

func TestReadMoment(t *testing.T) {
	for _, example := range []struct {
		text, zone string
		edge       schedule.Edge
		expected   string
	}{
		{"2027-03-12T21:15:00+03:00", "", schedule.StartOfDay, "2027-03-12T18:15:00Z"},
		{" 2027-03-12 21:15 ", "Europe/Istanbul", schedule.LastSecondOfDay, "2027-03-12T18:15:00Z"},
		{"2027-10-31 02:30+01:00", "Europe/Berlin", schedule.StartOfDay, "2027-10-31T01:30:00Z"},
		{"2027-10-31", "Europe/Berlin", schedule.LastSecondOfDay, "2027-10-31T22:59:59Z"},
		{"9999-12-31", "America/New_York", schedule.LastSecondOfDay, "9999-12-31T23:59:59Z"},
		{"2027-03-28", "Europe/Berlin", schedule.EndOfDay, "2027-03-28T22:00:00Z"},
		// This day has no midnight.
		{"2018-11-04", "America/Sao_Paulo", schedule.StartOfDay, "2018-11-04T03:00:00Z"},
	} {
		instant, err := readMoment("--when", &example.text, example.zone, example.edge)

		require.NoError(t, err)
		require.Equal(t, example.expected, instant.AsTime().Format(time.RFC3339))
	}

	for _, text := range []string{"2027-03-28 02:30", "2027-10-31 02:30"} {
		_, err := readMoment("--when", &text, "Europe/Berlin", schedule.StartOfDay)
		require.ErrorContains(t, err, "daylight saving skips or repeats")
	}
}
