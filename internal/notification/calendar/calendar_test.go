package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/calendar"
)

func TestDaysToAskFor(t *testing.T) {
	weekdays := []int{1, 2, 3, 4, 5}
	feast := []string{"2027-03-08", "2027-03-09"}

	// 5 March 2027 is a Friday.
	for name, test := range map[string]struct {
		calendar calendar.Calendar
		today    int
		days     []int
	}{
		"every day is a working day": {calendar.Calendar{}, 5, []int{5}},
		"a Thursday":                 {calendar.Calendar{WorkingDays: weekdays}, 4, []int{4}},
		"a Friday":                   {calendar.Calendar{WorkingDays: weekdays}, 5, []int{5, 6, 7}},
		"a Saturday":                 {calendar.Calendar{WorkingDays: weekdays}, 6, []int{6, 7}},
		"a Friday before a feast":    {calendar.Calendar{WorkingDays: weekdays, Holidays: feast}, 5, []int{5, 6, 7, 8, 9}},
		"holidays alone":             {calendar.Calendar{Holidays: feast}, 7, []int{7, 8, 9}},
		"work on Sundays":            {calendar.Calendar{WorkingDays: []int{7, 1, 2, 3, 4}}, 4, []int{4, 5, 6}},
	} {
		dates := test.calendar.DaysToAskFor(time.Date(2027, time.March, test.today, 0, 0, 0, 0, time.UTC))
		assert.Equal(t, test.days, list.Map(dates, time.Time.Day), name)
	}
}

func TestALongHolidayIsAskedForAsFarAsDaysCanBePrepared(t *testing.T) {
	mondays := calendar.Calendar{WorkingDays: []int{1}, Holidays: []string{"2027-03-08", "2027-03-15"}}

	assert.Len(t, mondays.DaysToAskFor(time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)), 17)
}
