package jobdef

import (
	"cmp"
	"time"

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

// Inherits reports whether the job takes its zone or its location from its device.
func (j *Job) Inherits() bool {
	return j.TimezoneFromDevice || j.LocationFromDevice
}

// Moved returns the job's next version, with its schedule started, now that its device is at another site. It returns
// nil if that makes no difference to the job.
func (j *Job) Moved(device Site, now time.Time) *Job {
	moved := *j
	if moved.Inherit(device); moved.Schedule() == j.Schedule() {
		return nil
	}

	moved.Version, moved.UpdatedAt, moved.UnreadableSince = j.Version+1, now, nil
	moved.keepStart(j)
	moved.carryOn(j, now)

	// A job with no occurrence left at the new site is finished, which is no reason to keep the device where it was.
	_ = moved.StartSchedule(now)

	return &moved
}

// keepStart has a recurrence rule start at the same wall time as before, unless it is given another start. In the job's
// new zone, the same instant may be on another date, and that would shift all of the rule's days.
func (j *Job) keepStart(old *Job) {
	j.StartTimezone = ""

	sameStart := j.ScheduleType == schedule.RRule && old.ScheduleType == schedule.RRule && j.Schedule().From.Equal(old.Schedule().From)

	if zone := cmp.Or(old.StartTimezone, old.Timezone); sameStart && zone != j.Timezone {
		j.StartTimezone = zone
	}
}

// carryOn has StartSchedule go on from where old had got to, if the job is old at what may be another site. That holds
// for later changes too, or a new name could bring back the occurrence that a move left out.
func (j *Job) carryOn(old *Job, now time.Time) {
	movable := j.ScheduleType == schedule.Sun || j.TimezoneFromDevice && old.TimezoneFromDevice

	// What was written by a clock that was ahead says nothing of where the job has got to.
	trusted := old.Enabled && old.UnreadableSince == nil && !schedule.Postdated(old.UpdatedAt, now)

	if movable && trusted && j.Schedule().SameButForSite(old.Schedule()) {
		j.previous = old
	}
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
