package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestParseDuration(t *testing.T) {
	const day = 24 * time.Hour

	tests := map[time.Duration][]string{
		0:                        {"0", "0s", "PT0S"},
		90 * time.Second:         {"90s", "1m30s", " 090s\t", "PT1M30S"},
		15 * time.Minute:         {"15m", "PT15M", "pt15m"},
		90 * time.Minute:         {"1h30m", "1h30m0s"},
		day:                      {"1d", "P1D"},
		26 * time.Hour:           {"1d2h", "P1DT2H"},
		14 * day:                 {"14d", "P2W", "P1W7D"},
		9223372036 * time.Second: {"9223372036s", "106751d23h47m16s"},
	}

	for want, texts := range tests {
		for _, text := range texts {
			got, err := schedule.ParseDuration(text)
			require.NoError(t, err)
			require.Equal(t, want, got, text)
		}
	}
}

func TestIntervalRefusals(t *testing.T) {
	tests := map[string][]string{
		"at least 1s":       {"0", "0s", "P0D"},
		"is not a duration": {"", "15", "m", "-5m", "+5m", "1h 30m", "30m1h", "1h1h", "1h30", "2w", "P", "PT", "P1DT", "P1H", "PT1D", "PT1S1M", "* * * * *"},
		"has a fraction":    {"500ms", "1.5s", "1.5h", "PT0.5S", "PT1,5S"},
		"cron schedule":     {"P1M", "P1Y", "P1Y2M3D", "1mo", "1M", "1y"},
		"is too long":       {"9223372037s", "106752d", "106751d24h", "P106751DT24H", "99999999999999999999s", "P9999999999999999W"},
	}

	for message, exprs := range tests {
		for _, expr := range exprs {
			t.Run(expr, func(t *testing.T) {
				_, err := schedule.Parse(schedule.Spec{Kind: schedule.Interval, Expr: expr})
				requireRefusal(t, err, "schedule_expr", message)
			})
		}
	}
}

func TestInterval(t *testing.T) {
	tests := map[string]struct{ expr, anchor, from, after, want string }{
		"the anchor is occurrence 0": {"2d", "2026-01-05", "", "2026-01-01", "2026-01-05 2026-01-07"},
		"strictly after":             {"2d", "2026-01-05", "", "2026-01-07", "2026-01-09"},
		"no drift":                   {"90s", "2026-01-01", "", "2026-01-01T00:02:59.9Z", "2026-01-01T00:03:00Z 2026-01-01T00:04:30Z"},
		"anchor truncated":           {"1d", "2026-01-01T00:00:00.9Z", "", "2026-01-01T00:00:00.9Z", "2026-01-02"},
		"window start is the anchor": {"2d", "2026-01-01", "2026-01-04", "2026-01-01", "2026-01-04 2026-01-06"},
		"window start truncated":     {"2d", "2026-01-01", "2026-01-04T00:00:00.9Z", "2026-01-01", "2026-01-04 2026-01-06"},
		"daylight saving ignored":    {"1d", "2026-03-28", "", "2026-03-28", "2026-03-29 2026-03-30"},
		"anchor centuries ago":       {"P1W", "1600-01-03", "", "2026-01-01", "2026-01-05 2026-01-12"},
		"anchor centuries ahead":     {"1d", "2026-01-01", "2500-01-01", "2026-01-01", "2500-01-01 2500-01-02"},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			spec := schedule.Spec{Kind: schedule.Interval, Expr: test.expr, Zone: "Europe/Berlin", Anchor: at(test.anchor), From: at(test.from)}
			requireFires(t, spec, at(test.after), times(test.want))
		})
	}
}
