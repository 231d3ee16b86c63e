// Package devicedef says what a device is: its fields and their defaults, the checks that it must pass, who may change
// what, and its form in the API. It needs no database.
package devicedef

import (
	"maps"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

// Device is what callers have said of a device.
type Device struct {
	ID       string
	Name     string
	Labels   map[string]string
	Address  string
	Timezone string
	// Latitude and Longitude are both set, or both nil.
	Latitude, Longitude *float64
	Retired             bool
	// MaxSilence is zero for a device that is not expected to report.
	MaxSilence time.Duration

	// Version counts callers' changes. It is the etag.
	Version              int64
	CreatedAt, UpdatedAt time.Time
}

// Encode returns the device as the API shows it, without what it is doing.
func Encode(device *Device) *automationv1.Device {
	return &automationv1.Device{
		Id:         device.ID,
		Name:       device.Name,
		Labels:     device.Labels,
		Address:    device.Address,
		Timezone:   device.Timezone,
		Location:   device.location(),
		Retired:    device.Retired,
		MaxSilence: device.maxSilence(),
		Etag:       convert.Etag(device.Version),
		CreatedAt:  timestamppb.New(device.CreatedAt),
		UpdatedAt:  timestamppb.New(device.UpdatedAt),
	}
}

// Site returns what the device's jobs inherit.
func (d *Device) Site() jobdef.Site {
	return jobdef.Site{Timezone: d.Timezone, Latitude: d.Latitude, Longitude: d.Longitude}
}

func (d *Device) location() *automationv1.Location {
	if d.Latitude == nil {
		return nil
	}

	return &automationv1.Location{Latitude: *d.Latitude, Longitude: *d.Longitude}
}

func (d *Device) maxSilence() *durationpb.Duration {
	if d.MaxSilence == 0 {
		return nil
	}

	return durationpb.New(d.MaxSilence)
}

// Change is a device and its next version. Old is nil for a device that is being registered.
type Change struct {
	Old, New *Device
}

// Empty reports whether the device would stay as it is.
func (c Change) Empty() bool {
	return c.Old != nil && !c.AffectsRuns() && !c.Moves() &&
		c.Old.Name == c.New.Name && c.Old.Address == c.New.Address && c.Old.MaxSilence == c.New.MaxSilence
}

// Moves reports whether a registered device gets another zone or location, and so its jobs may.
func (c Change) Moves() bool {
	return c.Old != nil && (c.Old.Timezone != c.New.Timezone || !proto.Equal(c.Old.location(), c.New.location()))
}

// RemovesLocation reports whether the device had a location, and is to have none.
func (c Change) RemovesLocation() bool {
	return c.Old != nil && c.Old.Latitude != nil && c.New.Latitude == nil
}

// AffectsRuns reports whether the change may end the device's runs, bring it under a hold, or send its commands elsewhere.
func (c Change) AffectsRuns() bool {
	if c.Old == nil {
		return len(c.New.Labels) > 0
	}

	return c.Old.Retired != c.New.Retired || c.Old.Address != c.New.Address || !maps.Equal(c.Old.Labels, c.New.Labels)
}
