package main

import (
	"time"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// duration is a flag written as an interval schedule is, so that it may have days.
type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := schedule.ParseDuration(string(text))
	*d = duration(parsed)

	return err
}
