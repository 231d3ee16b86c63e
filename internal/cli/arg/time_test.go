package arg

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestParseTime(t *testing.T) {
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
		instant, err := ParseTime("--when", &example.text, example.zone, example.edge)

		require.NoError(t, err)
		require.Equal(t, example.expected, instant.AsTime().Format(time.RFC3339))
	}

	for _, text := range []string{"2027-03-28 02:30", "2027-10-31 02:30"} {
		_, err := ParseTime("--when", &text, "Europe/Berlin", schedule.StartOfDay)
		require.ErrorContains(t, err, "daylight saving skips or repeats")
	}
}
