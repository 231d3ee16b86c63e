package schedule_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

var (
	konya  = schedule.Position{Latitude: 37.87, Longitude: 32.48, Known: true}
	tromso = schedule.Position{Latitude: 69.73, Longitude: 18.96, Known: true}
)

// The sun's times are PyEphem's, for the upper limb with standard refraction, and the rules' are dateutil's.
func TestSunAndRuleCases(t *testing.T) {
	for _, name := range []string{"testdata/schedules.jsonl", "testdata/sun.jsonl"} {
		lines, err := os.ReadFile(name)
		require.NoError(t, err)
		require.NotEmpty(t, lines)

		for line := range bytes.Lines(lines) {
			var test struct {
				ID, Type, Expr, TZ  string
				Latitude, Longitude float64
				ValidFrom           time.Time `json:"valid_from"`
				After               time.Time
				Next                []time.Time
				Tolerance           time.Duration `json:"tolerance_s"`
			}

			require.NoError(t, json.Unmarshal(line, &test))

			t.Run(test.ID, func(t *testing.T) {
				spec := schedule.Spec{
					Kind: schedule.Kind(strings.ToLower(test.Type)), Expr: test.Expr, Zone: test.TZ, From: test.ValidFrom,
					Position: schedule.Position{Latitude: test.Latitude, Longitude: test.Longitude, Known: true},
				}

				upcoming, err := parse(t, spec).Upcoming(test.After, len(test.Next))
				require.NoError(t, err)
				require.Len(t, upcoming, len(test.Next))

				for i, want := range test.Next {
					require.WithinDuration(t, want, upcoming[i], test.Tolerance*time.Second)
				}

				requireFires(t, spec, test.After, upcoming)
			})
		}
	}
}

func TestSunSpellings(t *testing.T) {
	want, err := parse(t, schedule.Spec{Kind: schedule.Sun, Expr: "sunrise-90m * * FRI,SAT,SUN,MON", Position: konya}).Upcoming(at("2027-03-01"), 6)
	require.NoError(t, err)

	for _, expr := range []string{" SUNRISE-1H30M * * fri-mon ", "sunrise - 5400s ? * FRI-MON", "Sunrise-PT90M  *  JAN-DEC  5-1"} {
		requireFires(t, schedule.Spec{Kind: schedule.Sun, Expr: expr, Position: konya}, at("2027-03-01"), want)
	}
}

func TestSunRefusals(t *testing.T) {
	for message, exprs := range map[string][]string{
		"is not a sun schedule": {"", "noon", "sunrise30m", "sunrise-", "0 6 * * *"},
		"is not a duration":     {"sunrise-30", "sunrise--30m", "sunset+1h-5m"},
		"over 24 hours":         {"sunset+25h"},
		"3 fields":              {"sunrise MON", "sunrise 30m", "sunrise 0 0 * * *"},
		"day-of-week field":     {"sunrise * * MONDAY"},
		"can never fire":        {"sunrise 30 2 *"},
	} {
		for _, expr := range exprs {
			_, err := schedule.Parse(schedule.Spec{Kind: schedule.Sun, Expr: expr, Position: konya})
			requireRefusal(t, err, "schedule_expr", message)
		}
	}

	_, err := schedule.Parse(schedule.Spec{Kind: schedule.Sun, Expr: "sunrise"})
	requireRefusal(t, err, "location", "needs a latitude")

	_, err = parse(t, schedule.Spec{Kind: schedule.Sun, Expr: "sunset * JUN *", Position: tromso}).Upcoming(at("2027-01-01"), 1)
	requireRefusal(t, err, "schedule_expr", "stays up")
}

func TestTheSunRisesOnceAYearAtThePoles(t *testing.T) {
	for latitude, month := range map[float64]time.Month{90: time.March, -90: time.September} {
		spec := schedule.Spec{Kind: schedule.Sun, Expr: "sunrise", Position: schedule.Position{Latitude: latitude, Known: true}}

		count, newest := parse(t, spec).Between(at("2027-01-01"), at("2030-01-01"), 1)
		require.EqualValues(t, 3, count)
		require.Equal(t, month, newest[0].Month())
	}
}
