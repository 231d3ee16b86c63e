package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// tick is the step of the brute-force walk. Every offset and matching time here is a multiple of it.
const tick = 5 * time.Minute

// oddYears names, for each zone, years in which its clock did something unusual.
var oddYears = map[string][]int{
	"Africa/Cairo":          {2010, 2024},
	"Africa/Casablanca":     {2018, 2026},
	"America/Ciudad_Juarez": {2022},
	"America/Havana":        {2025},
	"America/New_York":      {2007},
	"America/Nuuk":          {2023, 2024},
	"America/Santiago":      {2018},
	"America/Sao_Paulo":     {2018},
	"America/St_Johns":      {2012},
	"Antarctica/Troll":      {2025},
	"Asia/Gaza":             {2073},
	"Asia/Kathmandu":        {1985},
	"Asia/Pyongyang":        {2015, 2018},
	"Australia/Lord_Howe":   {2019},
	"Europe/Dublin":         {2025},
	"Europe/Istanbul":       {2015, 2016},
	"Pacific/Apia":          {2011},
	"Pacific/Chatham":       {2025},
	"Pacific/Kwajalein":     {1969, 1993},
}

func TestCronAgreesWithAWalkAcrossClockChanges(t *testing.T) {
	for zone, years := range oddYears {
		t.Run(zone, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))

			location, err := time.LoadLocation(zone)
			require.NoError(t, err)

			// Zone files list transitions until 2037 at most; later years come from a yearly rule.
			for _, year := range append([]int{2037, 2040, 2100, 2400}, years...) {
				for _, day := range eventfulDays(location, year) {
					for range 8 {
						compareWithWalk(t, random, location, day)
					}
				}
			}
		})
	}
}

// eventfulDays returns the last day of a year, and the days on which the zone's offset changes.
func eventfulDays(location *time.Location, year int) []time.Time {
	days := []time.Time{time.Date(year, 12, 31, 0, 0, 0, 0, time.UTC)}

	for day := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == year; day = day.AddDate(0, 0, 1) {
		if wallClock(day.AddDate(0, 0, 1), location).Sub(wallClock(day, location)) != 24*time.Hour {
			days = append(days, day)
		}
	}

	return days
}

func compareWithWalk(t *testing.T, random *rand.Rand, location *time.Location, day time.Time) {
	t.Helper()

	minute, hour, date := pick(random, minuteChoices), pick(random, hourChoices), pick(random, dateChoices[:2])
	expr := fmt.Sprintf("%s %s %s * *", minute.text, hour.text, date.text)
	schedule := parse(t, schedule.Spec{Kind: schedule.Cron, Expr: expr, Zone: location.String()})

	start, end := day.AddDate(0, 0, -1), day.AddDate(0, 0, 3)
	fixed := minute.text[0] != '*' && hour.text[0] != '*'

	want := walk(location, start, end, fixed, func(wall time.Time) bool {
		return minute.matches(wall) && hour.matches(wall) && date.matches(wall)
	})

	// Asking afresh from every few ticks also asks from inside each fold, and at the end of each gap.
	for after := start; after.Before(day.AddDate(0, 0, 2)); after = after.Add(time.Duration(1+random.IntN(6)) * tick) {
		for len(want) > 0 && !want[0].After(after) {
			want = want[1:]
		}

		keep := min(random.IntN(4), len(want))
		next, _ := schedule.Next(after)
		count, newest := schedule.Between(after, end, keep)

		nextIsRight := len(want) == 0 && next.After(end) || len(want) > 0 && next.Equal(want[0])
		if !nextIsRight || count != int64(len(want)) || !slices.Equal(newest, want[len(want)-keep:]) {
			t.Fatalf("%q after %v: next %v, count %d, newest %v; want %v", expr, after, next, count, newest, want)
		}
	}
}

// walk watches a zone's clock tick by tick, and returns the instants at which a job would fire.
func walk(location *time.Location, start, end time.Time, fixed bool, matches func(wall time.Time) bool) []time.Time {
	var fired []time.Time

	reached := wallClock(start, location)

	for now := start.Add(tick); !now.After(end); now = now.Add(tick) {
		wall := wallClock(now, location)
		fires := !fixed && matches(wall)

		for fixed && reached.Before(wall) {
			reached = reached.Add(tick)
			fires = fires || matches(reached)
		}

		if fires {
			fired = append(fired, now)
		}
	}

	return fired
}

func wallClock(instant time.Time, location *time.Location) time.Time {
	_, offset := instant.In(location).Zone()

	return instant.Add(time.Duration(offset) * time.Second)
}

func TestCronDaysAgreeWithAWalk(t *testing.T) {
	start, end := at("2094-12-31"), at("2105-01-01")

	for _, date := range dateChoices {
		for _, weekday := range weekdayChoices {
			var want []time.Time

			for day := start.AddDate(0, 0, 1); !day.After(end); day = day.AddDate(0, 0, 1) {
				byDate, byWeekday := date.matches(day), weekday.matches(day)
				either := date.text[0] != '*' && weekday.text[0] != '*'

				if byDate && byWeekday || either && (byDate || byWeekday) {
					want = append(want, day)
				}
			}

			expr := "0 0 " + date.text + " * " + weekday.text

			t.Run(expr, func(t *testing.T) {
				requireFires(t, schedule.Spec{Kind: schedule.Cron, Expr: expr}, start, want)
			})
		}
	}
}
