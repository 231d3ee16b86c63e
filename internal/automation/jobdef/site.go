package jobdef

import (
	"cmp"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Site is a device's zone and location, which its jobs take unless they have their own. The zero Site has neither.
type Site struct {
	Timezone string
	// Latitude and Longitude are both set, or both nil.
	Latitude, Longitude *float64
}

// Inherit gives the job its device's zone and location, where it has none of its own. Call it before StartSchedule.
func (j *Job) Inherit(device Site) {
	if j.TimezoneFromDevice {
		j.Timezone = cmp.Or(device.Timezone, DefaultTimezone)
	}

	if j.LocationFromDevice {
		j.Latitude, j.Longitude = device.Latitude, device.Longitude
	}
}

// Site returns the zone and the location in which the job is read.
func (j *Job) Site() Site {
	return Site{Timezone: j.Timezone, Latitude: j.Latitude, Longitude: j.Longitude}
}

// setSite takes what a caller gave. The rest is left to Inherit.
func (j *Job) setSite(zone string, location *automationv1.Location) {
	j.Timezone, j.TimezoneFromDevice = cmp.Or(zone, DefaultTimezone), zone == ""
	j.LocationFromDevice = location == nil && j.ScheduleType == schedule.Sun

	if location != nil {
		j.Latitude, j.Longitude = new(location.GetLatitude()), new(location.GetLongitude())
	}
}

func (j *Job) ownLocation() *automationv1.Location {
	if j.Latitude == nil || j.LocationFromDevice {
		return nil
	}

	return &automationv1.Location{Latitude: *j.Latitude, Longitude: *j.Longitude}
}

func (j *Job) position() schedule.Position {
	if j.Latitude == nil {
		return schedule.Position{}
	}

	return schedule.Position{Latitude: *j.Latitude, Longitude: *j.Longitude, Known: true}
}
