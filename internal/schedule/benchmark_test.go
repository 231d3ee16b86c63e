package schedule_test

import (
	"testing"
	"time"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// BenchmarkDueJob measures what the dispatcher does for each job that has just come due.
func BenchmarkDueJob(b *testing.B) {
	due := at("2026-03-12T05:00:00Z")

	for name, spec := range map[string]schedule.Spec{
		"cron in UTC":    {Kind: schedule.Cron, Expr: "*/5 * * * *"},
		"cron in a zone": {Kind: schedule.Cron, Expr: "0 6 * * MON-FRI", Zone: "Europe/Berlin"},
		"interval":       {Kind: schedule.Interval, Expr: "15m", Anchor: at("2026-01-01")},
		"rule from 1990": {Kind: schedule.RRule, Expr: "FREQ=DAILY;BYHOUR=6", Zone: "Europe/Berlin", Anchor: at("1990-01-01")},
		"once":           {Kind: schedule.Once, Expr: "2026-03-12 06:00", Zone: "Europe/Berlin"},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()

			for b.Loop() {
				schedule, err := schedule.Parse(spec)
				if count, _ := schedule.Between(due.Add(-time.Second), due, 1); count != 1 {
					b.Fatal(count, err)
				}

				schedule.Next(due)
			}
		})
	}
}

func BenchmarkYearLongOutage(b *testing.B) {
	schedule := parse(b, schedule.Spec{Kind: schedule.Cron, Expr: "* * * * * *", Zone: "Europe/Berlin"})
	after, through := at("2026-01-01"), at("2027-01-01")

	b.ReportAllocs()

	for b.Loop() {
		schedule.Between(after, through, 1000)
	}
}

// BenchmarkAlwaysInAGap is the slowest search there is: it finds nothing until the year 9999.
func BenchmarkAlwaysInAGap(b *testing.B) {
	schedule := parse(b, schedule.Spec{Kind: schedule.Cron, Expr: "*/30 2 * 3 SUN#2", Zone: "America/New_York"})
	after := at("2026-01-01")

	for b.Loop() {
		schedule.Next(after)
	}
}

// BenchmarkCostliestRules measures rules whose COUNT takes nearly as long as is allowed. The leader reads a rule at each firing.
func BenchmarkCostliestRules(b *testing.B) {
	now := at("2027-03-01T12:00:00Z")

	for _, expr := range []string{
		"FREQ=DAILY;BYHOUR=5;COUNT=18000",
		"FREQ=MINUTELY;COUNT=25000000",
		"FREQ=SECONDLY;COUNT=1500000000",
		"FREQ=SECONDLY;BYSECOND=59;BYDAY=SU;COUNT=3700000",
		"FREQ=SECONDLY;INTERVAL=11;BYHOUR=23;BYMINUTE=59;BYSECOND=59;BYYEARDAY=-1;COUNT=3",
		"FREQ=YEARLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1;COUNT=98",
	} {
		b.Run(expr, func(b *testing.B) {
			for b.Loop() {
				parse(b, schedule.Spec{Kind: schedule.RRule, Expr: expr, Zone: "Europe/Berlin", Anchor: now}).Next(now)
			}
		})
	}
}
