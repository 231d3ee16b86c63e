package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"time"
)

// localTime captures the date, and the hour and minute if there are any, of a time that has no offset.
var localTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)[:.\d]*)?$`)

// ErrNoZone completes a sentence that starts with a local time.
var ErrNoZone = errors.New("could be in any zone")

// Edge says which instant a bare date stands for.
type Edge int

// The edges of a day. Its end is the start of the next.
const (
	StartOfDay Edge = iota
	LastSecondOfDay
	EndOfDay
)

// Place reads what a person wrote for an instant: RFC 3339, or a date with or without a time of day in zone. It refuses
// a local time if zone is empty.
func Place(text, zone string, edge Edge) (time.Time, error) {
	local := localTime.FindStringSubmatch(text)

	switch {
	case local == nil:
		return PlaceOnce(text, zone)
	case zone == "":
		return time.Time{}, fmt.Errorf("%q %w", text, ErrNoZone)
	case local[2] == "":
		return placeDate(text, zone, edge)
	}

	instant, err := PlaceOnce(text, zone)
	if err != nil {
		return instant, err
	}

	// A schedule moves a skipped time and picks the first of two, where a person should be asked.
	location, _ := LoadZone(zone) // It has just been loaded.
	shownAfter := func(delay time.Duration) bool {
		return instant.Add(delay).In(location).Format("2006-01-02 15:04") == local[1]+" "+local[2]
	}

	if !shownAfter(0) || shownAfter(30*time.Minute) || shownAfter(time.Hour) || shownAfter(2*time.Hour) {
		return instant, fmt.Errorf("daylight saving skips or repeats %q in %s; add an offset such as +02:00", text, zone)
	}

	return instant, nil
}

func placeDate(text, zone string, edge Edge) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("%q is a date that does not exist", text)
	}

	if edge != StartOfDay {
		day = day.AddDate(0, 0, 1)
	}

	// People write 9999-12-31 for "never", and no day follows it.
	if day.Unix() > lastSecond {
		return utc(lastSecond), nil
	}

	midnight, err := PlaceOnce(day.Format(time.DateTime), zone)
	if edge == LastSecondOfDay {
		midnight = midnight.Add(-time.Second)
	}

	return midnight, err
}

// PlaceOnce returns the instant at which a once schedule fires, even if that has passed.
func PlaceOnce(text, zone string) (time.Time, error) {
	schedule, err := Parse(Spec{Kind: Once, Expr: text, Zone: zone})
	if err != nil {
		return time.Time{}, err
	}

	return utc(int64(schedule.rule.(once))), nil
}
