package arg

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// ParseTime reads RFC 3339, or a date with or without a time of day in zone. It returns nil for a flag that was not
// given, and rejects a local time if zone is empty.
func ParseTime(flag string, text *string, zone string, edge schedule.Edge) (*timestamppb.Timestamp, error) {
	if text == nil {
		return nil, nil
	}

	instant, err := schedule.Place(strings.TrimSpace(*text), zone, edge)
	if errors.Is(err, schedule.ErrNoZone) {
		err = fmt.Errorf("%w; give --timezone, or a time with an offset such as +03:00", err)
	}

	if invalid, ok := errors.AsType[*schedule.Error](err); ok {
		if invalid.Field == "timezone" {
			flag = "--timezone"
		}

		err = errors.New(invalid.Message)
	}

	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}

	return timestamppb.New(instant), nil
}
