package jobfile

import (
	"cmp"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// applyZone gives the job the row's zone, or else none, so that it follows its device's. If the device has none either,
// the job gets the one that its device had in the export, or else the request's. It reports whether all are missing.
//
// A stored job has a zone in wanted, and a new one has not.
func (c jobCells) applyZone(wanted *automationv1.Job) (zoneless bool) {
	isNew := wanted.GetTimezone() == ""

	switch {
	case !c.Empty("timezone"):
		wanted.Timezone = importfile.Parse(c.Row, "timezone", importfile.ParseZone)

		return false
	case !isNew && (!c.has("timezone") || wanted.GetTimezoneFromDevice()):
		return false
	case wanted.GetTimezone() == jobdef.DefaultTimezone && !c.has("device_timezone"):
		// Its author may have left the cell empty to mean UTC, and importing the file again must not move the job.
		return false
	}

	if wanted.Timezone = ""; c.device.Timezone == "" {
		wanted.Timezone = cmp.Or(importfile.Parse(c.Row, "device_timezone", parseKnownZone), c.requestZone)
	}

	return c.device.Timezone == "" && wanted.GetTimezone() == ""
}

// zone is the one in which the row's times are read, once applyZone has been called.
func (c jobCells) zone(wanted *automationv1.Job) string {
	return cmp.Or(wanted.GetTimezone(), c.device.Timezone, jobdef.DefaultTimezone)
}

func parseKnownZone(text string) (string, error) {
	name, _ := importfile.ParseZone(text)
	_, err := schedule.LoadZone(name)

	return name, err
}

// formatZones returns the cells timezone and device_timezone.
func formatZones(job *jobdef.Job) (own, inherited string) {
	switch {
	case !job.TimezoneFromDevice:
		return job.Timezone, ""
	case job.Timezone == jobdef.DefaultTimezone:
		return "", ""
	default:
		return "", job.Timezone
	}
}
