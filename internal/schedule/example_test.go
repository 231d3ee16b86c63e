package schedule_test

import (
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// Berlin has no 02:30 on 29 March 2026, so that day's run is at 03:00 local time.
func ExampleSchedule_Upcoming() {
	schedule, err := schedule.Parse(schedule.Spec{Kind: schedule.Cron, Expr: "30 2 * * *", Zone: "Europe/Berlin"})
	if err != nil {
		panic(err)
	}

	upcoming, err := schedule.Upcoming(time.Date(2026, time.March, 28, 0, 0, 0, 0, time.UTC), 3)
	if err != nil {
		panic(err)
	}

	for _, instant := range upcoming {
		fmt.Println(instant.Format(time.RFC3339))
	}

	// Output:
	// 2026-03-28T01:30:00Z
	// 2026-03-29T01:00:00Z
	// 2026-03-30T00:30:00Z
}
