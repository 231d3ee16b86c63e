package schedule_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestWindow(t *testing.T) {
	tests := map[string]struct{ from, to, want string }{
		"both ends are included": {"2026-01-02", "2026-01-03", "2026-01-02 2026-01-03"},
		"one instant":            {"2026-01-02", "2026-01-02", "2026-01-02"},
		"open start":             {"", "2026-01-02", "2026-01-01 2026-01-02"},
		"fractions narrow it":    {"2026-01-02T00:00:00.1Z", "2026-01-03T23:59:59.9Z", "2026-01-03"},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			schedule := parse(t, schedule.Spec{Kind: schedule.Cron, Expr: "@daily", From: at(test.from), To: at(test.to)})

			upcoming, err := schedule.Upcoming(at("2025-12-31"), 10)
			require.NoError(t, err)
			require.Equal(t, times(test.want), upcoming)

			count, newest := schedule.Between(at("2025-12-31"), at("2027-01-01"), 10)
			require.Equal(t, upcoming, newest)
			require.EqualValues(t, len(upcoming), count)
		})
	}
}

func TestParseRefusesKindAndWindow(t *testing.T) {
	_, err := schedule.Parse(schedule.Spec{Kind: "weekly", Expr: "@weekly"})
	requireRefusal(t, err, "schedule_type", "use cron, interval, once, sun or rrule")

	_, err = schedule.Parse(schedule.Spec{Kind: schedule.Cron, Expr: "@daily", From: at("2026-01-02"), To: at("2026-01-01")})
	require.EqualError(t, err, "valid_to: the validity window ends before it starts")
}

func TestUpcomingSaysWhyNothingIsLeft(t *testing.T) {
	tests := map[string]struct {
		spec           schedule.Spec
		field, message string
	}{
		"past instant":      {schedule.Spec{Kind: schedule.Once, Expr: "2025-01-01 06:00"}, "schedule_expr", "2025-01-01T06:00:00Z has already passed"},
		"this very instant": {schedule.Spec{Kind: schedule.Once, Expr: "2026-01-01 00:00"}, "schedule_expr", "already passed"},
		"instant too late":  {schedule.Spec{Kind: schedule.Once, Expr: "2027-01-01 00:00", To: at("2026-06-01")}, "valid_to", "holds no"},
		"instant too early": {schedule.Spec{Kind: schedule.Once, Expr: "2026-02-01 00:00", From: at("2026-06-01")}, "valid_to", "holds no"},
		"window over":       {schedule.Spec{Kind: schedule.Interval, Expr: "1h", To: at("2025-06-01")}, "valid_to", "ended at 2025-06-01T00:00:00Z"},
		"window too short":  {schedule.Spec{Kind: schedule.Cron, Expr: "@yearly", To: at("2026-06-01")}, "valid_to", "holds no"},
		"always in a gap":   {schedule.Spec{Kind: schedule.Cron, Expr: "*/30 2 * 3 SUN#2", Zone: "America/New_York"}, "schedule_expr", "daylight saving"},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			_, err := parse(t, test.spec).Upcoming(at("2026-01-01"), 0)
			requireRefusal(t, err, test.field, test.message)
		})
	}
}

func TestBetweenKeepsTheNewest(t *testing.T) {
	for _, spec := range []schedule.Spec{
		{Kind: schedule.Cron, Expr: "* * * * * *", Zone: "Europe/Berlin"},
		{Kind: schedule.Interval, Expr: "1s"},
	} {
		schedule := parse(t, spec)

		count, newest := schedule.Between(at("2040-01-01"), at("2041-01-01T00:00:00.9Z"), 2)
		require.EqualValues(t, 366*24*60*60, count)
		require.Equal(t, times("2040-12-31T23:59:59Z 2041-01-01"), newest)

		count, newest = schedule.Between(at("2040-01-01"), at("2040-01-01T00:01:00Z"), -1)
		require.EqualValues(t, 60, count)
		require.Empty(t, newest)

		count, newest = schedule.Between(at("2041-01-01"), at("2040-01-01"), math.MaxInt)
		require.Zero(t, count)
		require.Empty(t, newest)
	}
}

func TestNothingFiresPastYear9999(t *testing.T) {
	for _, spec := range []schedule.Spec{
		{Kind: schedule.Cron, Expr: "* * * * * *", Zone: "Pacific/Auckland"},
		{Kind: schedule.Interval, Expr: "1s"},
	} {
		schedule := parse(t, spec)

		upcoming, err := schedule.Upcoming(at("9999-12-31T23:59:58Z"), 3)
		require.NoError(t, err)
		require.Equal(t, times("9999-12-31T23:59:59Z"), upcoming)

		count, newest := schedule.Between(time.Time{}, time.Unix(1<<62, 0), 1)
		require.Equal(t, upcoming[0].Unix()-time.Time{}.Unix(), count)
		require.Equal(t, upcoming, newest)

		_, found := schedule.Next(time.Unix(math.MaxInt64, 0))
		require.False(t, found)
	}
}

func TestZeroScheduleNeverFires(t *testing.T) {
	var schedule schedule.Schedule

	_, err := schedule.Upcoming(time.Time{}, 1)
	requireRefusal(t, err, "schedule_expr", "empty")

	count, _ := schedule.Between(time.Time{}, at("2026-01-01"), 1)
	require.Zero(t, count)
}

func parse(tb testing.TB, spec schedule.Spec) schedule.Schedule {
	tb.Helper()

	schedule, err := schedule.Parse(spec)
	require.NoError(tb, err)

	return schedule
}

// requireFires checks the first occurrences after a time, through both Upcoming and Between.
func requireFires(t *testing.T, spec schedule.Spec, after time.Time, want []time.Time) {
	t.Helper()

	schedule := parse(t, spec)

	upcoming, err := schedule.Upcoming(after, len(want))
	require.NoError(t, err)
	require.Equal(t, want, upcoming)

	count, newest := schedule.Between(after, want[len(want)-1], len(want))
	require.EqualValues(t, len(want), count)
	require.Equal(t, want, newest)
}

func requireRefusal(t *testing.T, err error, field, message string) {
	t.Helper()

	var refusal *schedule.Error

	require.ErrorAs(t, err, &refusal)
	require.Equal(t, field, refusal.Field)
	require.Contains(t, refusal.Message, message)
	require.NotContains(t, refusal.Message, "\n")
}

// at reads an RFC 3339 time, or a date as its midnight in UTC. No text is the zero time.
func at(text string) time.Time {
	if text == "" {
		return time.Time{}
	}

	if len(text) == len(time.DateOnly) {
		text += "T00:00:00Z"
	}

	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}

	return instant.UTC()
}

func times(list string) []time.Time {
	var instants []time.Time
	for text := range strings.FieldsSeq(list) {
		instants = append(instants, at(text))
	}

	return instants
}
