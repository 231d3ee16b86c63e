package schedule_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestOnce(t *testing.T) {
	tests := []struct{ expr, zone, want string }{
		{"2026-03-12T21:15:00Z", "Asia/Tokyo", "2026-03-12T21:15:00Z"},
		{"2026-03-12t21:15:00z", "", "2026-03-12T21:15:00Z"},
		{"2026-03-12 21:15+05:45", "", "2026-03-12T15:30:00Z"},
		{"2026-03-12T21:15:00.000Z", "", "2026-03-12T21:15:00Z"},
		{"2026-03-12T21:15:00.0000000001Z", "", "2026-03-12T21:15:01Z"},
		{" 2026-03-12 21:15 ", "Europe/Istanbul", "2026-03-12T18:15:00Z"},
		{"2026-03-12T21:15:30", "Etc/GMT+5", "2026-03-13T02:15:30Z"},
		{"2026-03-08 02:30", "America/New_York", "2026-03-08T03:00:00-04:00"},
		{"2026-03-29 02:30:00.5", "Europe/Berlin", "2026-03-29T03:00:00+02:00"},
		{"2011-12-30 12:00", "Pacific/Apia", "2011-12-31T00:00:00+14:00"},
		{"2026-11-01 01:30", "America/New_York", "2026-11-01T01:30:00-04:00"},
		{"2026-10-25 02:30:00.5", "Europe/Berlin", "2026-10-25T02:30:01+02:00"},
		{"2026-10-25 03:00", "Europe/Berlin", "2026-10-25T03:00:00+01:00"},
		{"2040-12-31 12:00", "Australia/Sydney", "2040-12-31T12:00:00+11:00"},
	}

	for _, test := range tests {
		t.Run(test.expr, func(t *testing.T) {
			spec := schedule.Spec{Kind: schedule.Once, Expr: test.expr, Zone: test.zone}
			requireFires(t, spec, at("2000-01-01"), times(test.want))

			count, _ := parse(t, spec).Between(at(test.want), at("9999-01-01"), 1)
			require.Zero(t, count)
		})
	}
}

func TestOnceRefusals(t *testing.T) {
	tests := map[string][]string{
		"is not a date and time": {"", "tomorrow", "2026-03-12", "21:15", "12.03.2026 21:15", "2026-03-12 9:15", "2026-03-12T21:15:00+24:00", "10000-01-01 00:00"},
		"does not exist":         {"2026-02-29 12:00", "2026-13-01 12:00", "2026-03-12 24:00", "2026-12-31T23:59:60Z"},
		"outside the years":      {"9999-12-31T23:59:59.5Z", "9999-12-31T23:00:00-05:00", "0000-06-01 00:00"},
	}

	for message, exprs := range tests {
		for _, expr := range exprs {
			t.Run(expr, func(t *testing.T) {
				_, err := schedule.Parse(schedule.Spec{Kind: schedule.Once, Expr: expr})
				requireRefusal(t, err, "schedule_expr", message)
			})
		}
	}
}
