package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestNewWindow(t *testing.T) {
	for _, test := range []struct {
		start, end string
		want       schedule.Window
		length     time.Duration
	}{
		{"22:00", " 6:00", "22:00-06:00", 8 * time.Hour},
		{"18:00:00", "24:00", "18:00-00:00", 6 * time.Hour},
		{"00:00", "00:00:30", "00:00-00:00:30", 30 * time.Second},
	} {
		window, err := schedule.NewWindow(test.start, test.end)
		require.NoError(t, err)
		require.Equal(t, test.want, window)
		require.Equal(t, test.length, window.Length())
	}

	for start, message := range map[string]string{"06:00": "opens and closes", "25:00": "not a time of day", "22": "not a time of day"} {
		_, err := schedule.NewWindow(start, "06:00")
		require.ErrorContains(t, err, message)
	}
}

func TestAWindowsNextOpening(t *testing.T) {
	berlin, err := schedule.LoadZone("Europe/Berlin")
	require.NoError(t, err)

	for name, test := range map[string]struct {
		window        schedule.Window
		instant, want string
	}{
		"after midnight":  {"22:00-06:00", "2026-01-02T05:59:59+01:00", "2026-01-01T22:00:00+01:00 2026-01-02T06:00:00+01:00"},
		"as it closes":    {"22:00-06:00", "2026-01-02T06:00:00+01:00", "2026-01-02T22:00:00+01:00 2026-01-03T06:00:00+01:00"},
		"a short night":   {"22:00-06:00", "2026-03-28T12:00:00+01:00", "2026-03-28T22:00:00+01:00 2026-03-29T06:00:00+02:00"},
		"within the gap":  {"02:10-02:50", "2026-03-29T00:00:00+01:00", "2026-03-30T02:10:00+02:00 2026-03-30T02:50:00+02:00"},
		"the second pass": {"02:10-02:50", "2026-10-25T02:20:00+01:00", "2026-10-26T02:10:00+01:00 2026-10-26T02:50:00+01:00"},
	} {
		opens, closes := test.window.Next(at(test.instant), berlin)
		got := []time.Time{opens, closes}
		require.Equal(t, times(test.want), got, name)
	}
}
