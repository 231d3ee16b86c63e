package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/internal/calendar"
)

// localTime captures the date, and the hour and minute if there are any, of a time that has no offset.
var localTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)[:.\d]*)?$`)

// dayEdge says which instant a bare date stands for.
type dayEdge int

const (
	startOfDay dayEdge = iota
	lastSecondOfDay
	endOfDay
)

// readMoment reads RFC 3339, or a date with or without a time of day in zone. It returns nil for a flag that was not
// given, and refuses a local time if zone is empty.
func readMoment(flag string, typed *string, zone string, edge dayEdge) (*timestamppb.Timestamp, error) {
	if typed == nil {
		return nil, nil
	}

	instant, err := placeMoment(strings.TrimSpace(*typed), zone, edge)
	if refusal, ok := errors.AsType[*calendar.Error](err); ok {
		if refusal.Field == "timezone" {
			flag = "--timezone"
		}

		err = errors.New(refusal.Message)
	}

	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}

	return timestamppb.New(instant), nil
}

func placeMoment(text, zone string, edge dayEdge) (time.Time, error) {
	local := localTime.FindStringSubmatch(text)

	switch {
	case local == nil:
		return placeOnce(text, zone)
	case zone == "":
		return time.Time{}, fmt.Errorf("%q could be in any zone; give --timezone, or a time with an offset such as +03:00", text)
	case local[2] == "":
		return placeDate(text, zone, edge)
	}

	instant, err := placeOnce(text, zone)
	if err != nil {
		return instant, err
	}

	// The calendar moves a skipped time and picks the first of two, where a person should be asked.
	shownAfter := func(delay time.Duration) bool {
		return instant.Add(delay).In(locate(zone)).Format("2006-01-02 15:04") == local[1]+" "+local[2]
	}

	if !shownAfter(0) || shownAfter(30*time.Minute) || shownAfter(time.Hour) || shownAfter(2*time.Hour) {
		return instant, fmt.Errorf("daylight saving skips or repeats %q in %s; add an offset such as +02:00", text, zone)
	}

	return instant, nil
}

func placeDate(text, zone string, edge dayEdge) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("%q is a date that does not exist", text)
	}

	if edge != startOfDay {
		day = day.AddDate(0, 0, 1)
	}

	midnight, err := placeOnce(day.Format(time.DateTime), zone)
	if edge == lastSecondOfDay {
		midnight = midnight.Add(-time.Second)
	}

	return midnight, err
}

// placeOnce reads a time as --at does.
func placeOnce(text, zone string) (time.Time, error) {
	schedule, err := calendar.Parse(calendar.Spec{Kind: calendar.Once, Expr: text, Zone: zone})
	if err != nil {
		return time.Time{}, err
	}

	times, err := schedule.Upcoming(time.Time{}, 1)
	if err != nil {
		return time.Time{}, err
	}

	return times[0], nil
}

// locate falls back on UTC for a zone that only a newer server knows. Times are printed with their offsets, so they
// stay right.
func locate(zone string) *time.Location {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return time.UTC
	}

	return location
}
