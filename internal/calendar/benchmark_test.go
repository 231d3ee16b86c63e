package calendar_test

import (
	"testing"
	"time"

	"github.com/dakik-dev/dakik/internal/calendar"
)

// BenchmarkDueJob measures what the dispatcher does for each job that has just come due.
func BenchmarkDueJob(b *testing.B) {
	due := at("2026-03-12T05:00:00Z")

	for name, spec := range map[string]calendar.Spec{
		"cron in UTC":    {Kind: calendar.Cron, Expr: "*/5 * * * *"},
		"cron in a zone": {Kind: calendar.Cron, Expr: "0 6 * * MON-FRI", Zone: "Europe/Berlin"},
		"interval":       {Kind: calendar.Interval, Expr: "15m", Anchor: at("2026-01-01")},
		"once":           {Kind: calendar.Once, Expr: "2026-03-12 06:00", Zone: "Europe/Berlin"},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()

			for b.Loop() {
				schedule, err := calendar.Parse(spec)
				if count, _ := schedule.Between(due.Add(-time.Second), due, 1); count != 1 {
					b.Fatal(count, err)
				}

				schedule.Next(due)
			}
		})
	}
}

func BenchmarkYearLongOutage(b *testing.B) {
	schedule := parse(b, calendar.Spec{Kind: calendar.Cron, Expr: "* * * * * *", Zone: "Europe/Berlin"})
	after, through := at("2026-01-01"), at("2027-01-01")

	b.ReportAllocs()

	for b.Loop() {
		schedule.Between(after, through, 1000)
	}
}

// BenchmarkAlwaysInAGap is the slowest search there is: it finds nothing until the year 9999.
func BenchmarkAlwaysInAGap(b *testing.B) {
	schedule := parse(b, calendar.Spec{Kind: calendar.Cron, Expr: "*/30 2 * 3 SUN#2", Zone: "America/New_York"})
	after := at("2026-01-01")

	for b.Loop() {
		schedule.Next(after)
	}
}
