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

const unconfirmedHeading = "DEVICE,STATE,NAME,LAST SEEN,RUNNING,REASON"

// holdDetails leaves out a progress that is nil.
func holdDetails(hold *automationv1.Hold, progress *automationv1.HoldProgress, zone *time.Location) output.Table {
	return output.Details(output.Table{
		{"Hold", format.ID(hold.GetId())},
		{"State", format.If(hold.GetId() != 0, holdState(hold))},
		{"Progress", format.If(progress != nil, startedProgressText(hold, progress))},
		{"Covers", holdScope(hold)},
		{"Reason", hold.GetReason()},
		{"Starts", format.TimeIn(hold.GetStartsAt(), zone)},
		{"Until", holdEnd(hold, zone)},
		{"Emergency stop", format.If(hold.GetStop(), "yes")},
		{"Command", format.Command(hold.GetCommandType(), hold.GetCommandPayload())},
		{"Ack timeout", format.If(sendsCommands(hold), convert.DurationText(hold.GetAckTimeout()))},
		{"Created by", hold.GetCreatedBy()},
	})
}

func sendsCommands(hold *automationv1.Hold) bool {
	return hold.GetStop() || hold.GetCommandType() != ""
}

func holdState(hold *automationv1.Hold) string {
	switch {
	case hold.GetActive():
		return "in force"
	case hold.GetUpcoming():
		return "upcoming"
	case hold.GetReleasedAt() != nil:
		return "released"
	default:
		return "ran out"
	}
}

func holdScope(hold *automationv1.Hold) string {
	return cmp.Or(strings.Join(hold.GetDeviceIds(), ","), format.Labels(hold.GetLabels()), "everything") +
		format.If(len(hold.GetDeviceLabels()) > 0, " within "+format.Labels(hold.GetDeviceLabels()))
}

func holdEnd(hold *automationv1.Hold, zone *time.Location) string {
	return cmp.Or(format.TimeIn(hold.GetReleasedAt(), zone), format.TimeIn(hold.GetUntil(), zone), "it is released")
}

func unconfirmedCount(progress *automationv1.HoldProgress) int32 {
	return progress.GetPending() + progress.GetFailed()
}

// startedProgressText is empty for a hold that has nothing to confirm, or nothing yet.
func startedProgressText(hold *automationv1.Hold, progress *automationv1.HoldProgress) string {
	return format.If(sendsCommands(hold) && !hold.GetUpcoming(), holdProgressText(progress))
}

func holdProgressText(progress *automationv1.HoldProgress) string {
	return format.Join(", ",
		fmt.Sprintf("%d of %d confirmed", progress.GetConfirmed(), progress.GetConfirmed()+unconfirmedCount(progress)),
		format.If(progress.GetPending() > 0, format.Int(progress.GetPending())+" PENDING"),
		format.If(progress.GetFailed() > 0, format.Int(progress.GetFailed())+" FAILED"),
	)
}

func unconfirmedRow(entry *automationv1.UnconfirmedDevice) []string {
	device := entry.GetDevice()

	return []string{
		entry.GetDeviceId(), cmp.Or(format.If(entry.GetFailed(), "failed"), "pending"),
		format.OrDash(device.GetName()), lastSeenText(device), runningText(device), unconfirmedReason(entry),
	}
}

func unconfirmedReason(entry *automationv1.UnconfirmedDevice) string {
	retired := entry.GetDevice().GetRetired()

	reasons := list.Map(entry.GetRuns(), func(run *automationv1.Run) string {
		return format.Join(": ", fmt.Sprintf("%s (run %d)", run.GetCommandType(), run.GetId()),
			format.Join(", ", errorText(run), format.If(!retired, waitText(run))))
	})

	if retired {
		reasons = slices.Insert(reasons, 0, "it is retired, and gets nothing until it is back in service")
	}

	return cmp.Or(strings.Join(reasons, "; "), "the hold has yet to reach it")
}
