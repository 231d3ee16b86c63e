package schedule

import (
	"fmt"
	"strings"
	"time"
)

// Window is a stretch of each day in local time, as in "22:00-06:00". The empty Window is no restriction.
type Window string

// NewWindow checks two times of day, and writes them in the one form that is stored.
func NewWindow(start, end string) (Window, error) {
	opens, err := parseTimeOfDay(start)
	if err != nil {
		return "", err
	}

	closes, err := parseTimeOfDay(end)
	if err != nil {
		return "", err
	}

	if opens == closes {
		return "", fmt.Errorf("it opens and closes at %s; for the whole day, give no window", formatTimeOfDay(opens))
	}

	return Window(formatTimeOfDay(opens) + "-" + formatTimeOfDay(closes)), nil
}

// Times returns when the window opens and closes, as NewWindow takes them.
func (w Window) Times() (start, end string) {
	start, end, _ = strings.Cut(string(w), "-")

	return start, end
}

// Length is how long the window is open on a day without a change of the clocks.
func (w Window) Length() time.Duration {
	opens, closes := w.walls()

	return time.Duration(closes-opens) * time.Second
}

// Next returns the opening that holds an instant, or else the first after it. Its ends are placed as fixed cron times are.
func (w Window) Next(instant time.Time, location *time.Location) (opens, closes time.Time) {
	start, end := w.walls()
	year, month, day := instant.In(location).Date()

	for midnight := time.Date(year, month, day-1, 0, 0, 0, 0, time.UTC).Unix(); ; midnight += secondsPerDay {
		opens, closes = utc(firstReaching(location, midnight+start)), utc(firstReaching(location, midnight+end))

		if closes.After(instant) && closes.After(opens) {
			return opens, closes
		}
	}
}

// walls returns the window's ends in seconds from the midnight before it opens.
func (w Window) walls() (opens, closes int64) {
	start, end := w.Times()
	opens, _ = parseTimeOfDay(start)

	if closes, _ = parseTimeOfDay(end); closes <= opens {
		closes += secondsPerDay
	}

	return opens, closes
}

func parseTimeOfDay(text string) (seconds int64, err error) {
	if text = strings.TrimSpace(text); text == "24:00" {
		return 0, nil
	}

	for _, layout := range []string{"15:04", time.TimeOnly} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return int64(parsed.Hour()*secondsPerHour + parsed.Minute()*secondsPerMinute + parsed.Second()), nil
		}
	}

	return 0, fmt.Errorf("%q is not a time of day; write it as 22:00", text)
}

func formatTimeOfDay(seconds int64) string {
	return strings.TrimSuffix(utc(seconds).Format(time.TimeOnly), ":00")
}
