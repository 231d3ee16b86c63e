package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// readMoment reads RFC 3339, or a date with or without a time of day in zone. It returns nil for a flag that was not
// given, and refuses a local time if zone is empty.
func readMoment(flag string, typed *string, zone string, edge schedule.Edge) (*timestamppb.Timestamp, error) {
	if typed == nil {
		return nil, nil
	}

	instant, err := schedule.Place(strings.TrimSpace(*typed), zone, edge)
	if errors.Is(err, schedule.ErrNoZone) {
		err = fmt.Errorf("%w; give --timezone, or a time with an offset such as +03:00", err)
	}

	if refusal, ok := errors.AsType[*schedule.Error](err); ok {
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

// locate falls back on UTC for a zone that only a newer server knows. Times are printed with their offsets, so they
// stay right.
func locate(zone string) *time.Location {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return time.UTC
	}

	return location
}
