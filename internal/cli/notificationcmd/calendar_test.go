package notificationcmd

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWeekdays(t *testing.T) {
	for text, want := range map[string]weekdays{
		"mon-fri": {1, 2, 3, 4, 5}, "Monday, TUE,thu": {1, 2, 4}, "sun-thu": {7, 1, 2, 3, 4}, "sat-sat": {6}, "mon-tue,sat": {1, 2, 6},
	} {
		var got weekdays

		require.NoError(t, got.UnmarshalText([]byte(text)))
		require.Equal(t, want, got, text)
	}

	for _, text := range []string{"", "mon-", "mon,,tue", "pzt", "1-5", "mon-wed-fri"} {
		require.ErrorContains(t, new(weekdays).UnmarshalText([]byte(text)), "write mon-fri", text)
	}
}

func TestHolidays(t *testing.T) {
	var got holidays

	require.NoError(t, got.UnmarshalText([]byte("2028-02-28..2028-03-01, 2028-04-23")))
	require.Equal(t, holidays{"2028-02-28", "2028-02-29", "2028-03-01", "2028-04-23"}, got)
	require.Equal(t, "2028-02-28..2028-03-01,2028-04-23", got.String())

	for text, wantErr := range map[string]string{
		"23.04.2027": "not a date", "2027-02-29": "not a date", "2027-03-09..": "not a date",
		"2027-03-11..2027-03-09": "ends before it begins", "2027-03-09..2028-03-11": "check its years",
	} {
		require.ErrorContains(t, new(holidays).UnmarshalText([]byte(text)), wantErr, text)
	}
}

func FuzzWeekdaysAreReadBackAsPrinted(f *testing.F) {
	f.Add("sun-thu,Saturday")

	f.Fuzz(func(t *testing.T, text string) {
		var first, second weekdays

		if first.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, second.UnmarshalText([]byte(first.String())))
			require.Equal(t, first, second)
		}
	})
}

func FuzzHolidaysAreReadBackAsPrinted(f *testing.F) {
	f.Add("2027-03-09..2027-03-11,2027-04-23")
	f.Add("2027-01-01..2027-03-31,2027-04-01..2027-06-30")

	f.Fuzz(func(t *testing.T, text string) {
		var first, second holidays

		if first.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, second.UnmarshalText([]byte(first.String())))
			require.Equal(t, first, second)
		}
	})
}
