package schedule_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestCronFaultsOfOtherSchedulers(t *testing.T) {
	lines, err := os.ReadFile("testdata/cron.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, lines)

	for line := range bytes.Lines(lines) {
		var test struct {
			ID, Expr, TZ string
			After        time.Time
			Next         []time.Time
			Error        bool
		}

		require.NoError(t, json.Unmarshal(line, &test))

		t.Run(test.ID, func(t *testing.T) {
			spec := schedule.Spec{Kind: schedule.Cron, Expr: test.Expr, Zone: test.TZ}

			if test.Error {
				_, err := schedule.Parse(spec)
				requireRefusal(t, err, "schedule_expr", "")

				return
			}

			requireFires(t, spec, test.After, test.Next)
		})
	}
}

func TestCronSyntax(t *testing.T) {
	// 1 January 2026 is a Thursday.
	tests := map[string]string{
		"@yearly":             "2027-01-01 2028-01-01",
		"@annually":           "2027-01-01 2028-01-01",
		"@monthly":            "2026-02-01 2026-03-01",
		"@weekly":             "2026-01-04 2026-01-11",
		"@Daily":              "2026-01-02 2026-01-03",
		" @midnight\t":        "2026-01-02 2026-01-03",
		"@hourly":             "2026-01-01T01:00:00Z 2026-01-01T02:00:00Z",
		" 05\t06  * * * ":     "2026-01-01T06:05:00Z",
		"10-50/25 * * * * *":  "2026-01-01T00:00:10Z 2026-01-01T00:00:35Z 2026-01-01T00:01:10Z",
		"*/60 */24 * * *":     "2026-01-02 2026-01-03",
		"0 0 1 feb-Mar,JUL *": "2026-02-01 2026-03-01 2026-07-01 2027-02-01",
		"0 0 1 */5 *":         "2026-06-01 2026-11-01 2027-01-01",
		"0 0 * * 5-7":         "2026-01-02 2026-01-03 2026-01-04 2026-01-09",
		"0 0 * * fri-sun":     "2026-01-02 2026-01-03 2026-01-04 2026-01-09",
		"0 0 * * FRI-MON":     "2026-01-02 2026-01-03 2026-01-04 2026-01-05 2026-01-09",
		"0 0 * * 5-0":         "2026-01-02 2026-01-03 2026-01-04 2026-01-09",
		"0 0 * * 7-1":         "2026-01-04 2026-01-05 2026-01-11",
		"0 0 * * FRI-TUE/2":   "2026-01-02 2026-01-04 2026-01-06 2026-01-09",
		"0 22-2 * * *":        "2026-01-01T01:00:00Z 2026-01-01T02:00:00Z 2026-01-01T22:00:00Z 2026-01-01T23:00:00Z 2026-01-02",
		"0 21-3/2 * * *":      "2026-01-01T01:00:00Z 2026-01-01T03:00:00Z 2026-01-01T21:00:00Z 2026-01-01T23:00:00Z",
		"0 0 30-2 * *":        "2026-01-02 2026-01-30 2026-01-31 2026-02-01 2026-02-02 2026-03-01",
		"0 0 1 NOV-FEB *":     "2026-02-01 2026-11-01 2026-12-01 2027-01-01",
		"0 0 * * 0-7":         "2026-01-02 2026-01-03 2026-01-04 2026-01-05",
		"0 0 * * SUN-SUN":     "2026-01-04 2026-01-11",
		"0 0 * * 1/2":         "2026-01-02 2026-01-04 2026-01-05 2026-01-07",
		"0 0 ? * WED":         "2026-01-07 2026-01-14",
		"0 0 15 * ?":          "2026-01-15 2026-02-15",
		"0 0 1-31 * MON":      "2026-01-02 2026-01-03",
		"0 0 13 * */5":        "2026-02-13 2026-03-13 2026-09-13",
		"0 0 30 2 MON":        "2026-02-02 2026-02-09",
		"0 0 15,l * *":        "2026-01-15 2026-01-31 2026-02-15 2026-02-28",
		"0 0 L-3 * *":         "2026-01-28 2026-02-25",
		"0 0 L-30 * *":        "2026-03-01 2026-05-01",
		"0 0 L-28 2 *":        "2028-02-01",
		"0 0 LW * *":          "2026-01-30 2026-02-27 2026-03-31 2026-04-30 2026-05-29",
		"0 0 15W * *":         "2026-01-15 2026-02-16",
		"0 0 31W * *":         "2026-01-30 2026-03-31 2026-05-29",
		"0 0 * * FRIL":        "2026-01-30 2026-02-27",
		"0 0 * * 7L":          "2026-01-25 2026-02-22",
		"0 0 * * 7#1,MON#3":   "2026-01-04 2026-01-19 2026-02-01",
		"0 0 * 2 MON#5":       "2044-02-29 2072-02-29 2112-02-29",
	}

	for expr, want := range tests {
		t.Run(expr, func(t *testing.T) {
			requireFires(t, schedule.Spec{Kind: schedule.Cron, Expr: expr}, at("2026-01-01"), times(want))
		})
	}
}

func TestCronRefusals(t *testing.T) {
	tests := map[string][]string{
		"expected 5 fields":  {"", "* * * *", "* * * * * * * *"},
		"no year field":      {"0 0 0 * * * 2026"},
		"timezone field":     {"TZ=UTC 0 0 * * *", "CRON_TZ=Asia/Tokyo @daily"},
		"interval schedule":  {"@every 5m"},
		"names no time":      {"@reboot"},
		"unknown shorthand":  {"@", "@sometimes", "@daily 5"},
		"can never fire":     {"0 0 31 4,6,9,11 *", "0 0 31W 2 *", "0 0 30W 2 ?", "0 0 L-29 2 *", "0 0 */31 * MON#2", "0 0 30 2 */2"},
		"the step must be":   {"*/61 * * * *", "0 */25 * * *", "0 0 */32 * *", "0 0 1 */13 *", "0 0 * * */8", "1-5/0 * * * *", "*/ * * * *", "*/-1 * * * *", "*/2/3 * * * *"},
		"is not a number":    {"60 * * * *", "60 * * * * *", "0 24 * * *", "0 0 0 * *", "0 0 32 * *", "+5 * * * *", "*-5 * * * *", "1-2-3 * * * *", "L * * * *", "256 * * * *"},
		"is neither":         {"0 0 1 0 *", "0 0 1 13 *", "0 0 1 MON *", "0 0 * * MONDAY"},
		"a value is missing": {"1,,2 * * * *", "1, * * * *", "-5 * * * *", "5- * * * *", "/5 * * * *"},
		"two day fields":     {"? * * * *", "0 0 1 ? *"},
		"after L-":           {"0 0 L-31 * *", "0 0 L- * *", "0 0 L-3W * *"},
		"before W":           {"0 0 W * *", "0 0 0W * *", "0 0 32W * *", "0 0 1-5W * *"},
		"before L":           {"0 0 * * L", "0 0 * * 8L", "0 0 * * 1-5L"},
		"before #":           {"0 0 * * 1#0", "0 0 * * 1#6", "0 0 * * #2", "0 0 * * 1-3#2"},
	}

	for message, exprs := range tests {
		for _, expr := range exprs {
			t.Run(expr, func(t *testing.T) {
				_, err := schedule.Parse(schedule.Spec{Kind: schedule.Cron, Expr: expr})
				requireRefusal(t, err, "schedule_expr", message)
			})
		}
	}
}

func TestCronClockChanges(t *testing.T) {
	tests := map[string]struct{ expr, zone, after, want string }{
		"skipped day":          {"0 9 30 12 *", "Pacific/Apia", "2011-12-01", "2011-12-31T00:00:00+14:00 2012-12-30T09:00:00+14:00"},
		"repeated day":         {"0 12 * * *", "Pacific/Kwajalein", "1969-09-30", "1969-09-30T12:00:00+11:00 1969-10-01T12:00:00-12:00"},
		"star seconds in gap":  {"* 30 2 * * *", "Europe/Berlin", "2026-03-29", "2026-03-29T03:00:00+02:00 2026-03-30T02:30:00+02:00"},
		"just before gap":      {"30 2 * * *", "Europe/Berlin", "2026-03-29T00:59:59.9Z", "2026-03-29T03:00:00+02:00"},
		"at the end of a gap":  {"30 2 * * *", "Europe/Berlin", "2026-03-29T01:00:00Z", "2026-03-30T02:30:00+02:00"},
		"hour range in a fold": {"0 0-23 * * *", "Europe/Berlin", "2026-10-24T23:30:00Z", "2026-10-25T02:00:00+02:00 2026-10-25T03:00:00+01:00"},
		"hourly in a fold":     {"@hourly", "Europe/Berlin", "2026-10-24T23:30:00Z", "2026-10-25T02:00:00+02:00 2026-10-25T02:00:00+01:00"},
		"end of a leap year":   {"0 12 * * *", "Europe/Berlin", "2040-12-30T12:00:00Z", "2040-12-31T12:00:00+01:00 2041-01-01T12:00:00+01:00"},
		"gap in a far year":    {"30 2 * 3 SUNL", "Europe/Berlin", "2400-01-01", "2400-03-26T03:00:00+02:00"},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			requireFires(t, schedule.Spec{Kind: schedule.Cron, Expr: test.expr, Zone: test.zone}, at(test.after), times(test.want))
		})
	}
}

func TestZoneRefusals(t *testing.T) {
	tests := map[string][]string{
		"depends on the machine": {"Local", "localtime", "posixrules", "right/UTC", "posix/Europe/Rome", "Factory"},
		"not a known time zone":  {"Mars/Olympus", "Europe", "europe/rome", "Europe//Rome", "./UTC", "+03:00", " UTC", "UTC\n"},
	}

	for message, zones := range tests {
		for _, zone := range zones {
			t.Run(zone, func(t *testing.T) {
				_, err := schedule.Parse(schedule.Spec{Kind: schedule.Cron, Expr: "@daily", Zone: zone})
				requireRefusal(t, err, "timezone", message)
			})
		}
	}
}
