package automationcmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/list"
)

func deviceRow(device *automationv1.Device) []string {
	return []string{
		device.GetId(), deviceState(device), runningText(device), lastSeenText(device),
		format.OrDash(format.Labels(device.GetLabels())), device.GetName(),
	}
}

func runningText(device *automationv1.Device) string {
	running := list.Map(device.GetActivities(), func(activity *automationv1.Activity) string {
		return activity.GetCommandType() + format.If(!activity.GetConfirmed(), " (unconfirmed)")
	})

	return format.OrDash(strings.Join(list.Distinct(running), ", "))
}

func deviceDetails(device *automationv1.Device) output.Table {
	running := list.Map(device.GetActivities(), func(activity *automationv1.Activity) []string {
		return []string{"Running", activityText(activity, deviceZone(device))}
	})

	return output.Details(slices.Concat(output.Table{
		{"Device", device.GetId()},
		{"Name", device.GetName()},
		{"Address", device.GetAddress()},
		{"Labels", format.Labels(device.GetLabels())},
		{"Timezone", device.GetTimezone()},
		{"Location", format.Location(device.GetLocation())},
		{"State", deviceState(device)},
		{"Holds", strings.Join(list.Map(device.GetHoldIds(), format.ID), ", ")},
	}, running, output.Table{
		{"Last seen", lastSeenText(device)},
		{"Max silence", convert.DurationText(device.GetMaxSilence())},
		{"Updated", format.TimeIn(device.GetUpdatedAt(), deviceZone(device))},
		{"Etag", device.GetEtag()},
	}))
}

func activityText(activity *automationv1.Activity, zone *time.Location) string {
	// A start that a restore has written off has no run of its own.
	source := format.Join("; ", format.If(activity.GetRunId() != 0, "run "+format.ID(activity.GetRunId())),
		format.If(!activity.GetConfirmed(), "unconfirmed, so it may be on"))

	return fmt.Sprintf("%s from %s until %s (%s)",
		format.Command(activity.GetCommandType(), activity.GetCommandPayload()), format.TimeIn(activity.GetStartedAt(), zone),
		cmp.Or(format.TimeIn(activity.GetEndsAt(), zone), "it is stopped"), source)
}

func deviceState(device *automationv1.Device) string {
	switch {
	case device.GetRetired():
		return "retired"
	case len(device.GetHoldIds()) > 0:
		return "on hold"
	default:
		return "in service"
	}
}

func lastSeenText(device *automationv1.Device) string {
	return cmp.Or(format.TimeIn(device.GetLastSeenAt(), deviceZone(device)), "never")
}

// deviceZone is this machine's for a device that has none.
func deviceZone(device *automationv1.Device) *time.Location {
	if device.GetTimezone() == "" {
		return time.Local
	}

	return zoneOrUTC(device.GetTimezone())
}
