package arg

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// Duration is a flag written as an interval schedule is, so that it may have days.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := schedule.ParseDuration(string(text))
	*d = Duration(parsed)

	return err
}

// Proto is nil for a flag that was not given.
func (d *Duration) Proto() *durationpb.Duration {
	if d == nil {
		return nil
	}

	return durationpb.New(time.Duration(*d))
}
