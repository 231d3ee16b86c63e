package history

import (
	"slices"
	"time"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// meantEndings are the error codes of the runs that somebody meant to end.
var meantEndings = []string{"CANCELLED", "ON_HOLD", "SUPERSEDED", "RETIRED", "OUTSIDE_WINDOW"}

// Message is a webhook's, with a valid signature.
type Message struct {
	ID     string
	At     time.Time
	Events []*adminv1.AlertEvent
}

// LostRun is an item of an alert of lost runs, with the revision that added it, and when.
type LostRun struct {
	RunID, AlertID, Revision int64
	At                       time.Time
}

// checkTold requires that each run which ended as a fault is one item of an alert, that no other run is, and that the
// receiver has accepted a message which covers that item.
func checkTold(h *History) []Violation {
	var found violations

	items := groupBy(h.Stored.LostRuns, func(item LostRun) int64 { return item.RunID })

	for _, run := range h.Stored.Runs {
		device, ended, its := run.GetDeviceId(), run.GetUpdatedAt().AsTime(), items[run.GetId()]

		switch {
		case !isFault(run) && len(its) > 0:
			found.add(device, ended, "run %d is no fault, and alert %d counts it as lost", run.GetId(), its[0].AlertID)
		case !isFault(run):
		case len(its) != 1:
			found.add(device, ended, "run %d ended as %s, and alerts count it %d times", run.GetId(), run.GetErrorCode(), len(its))
		case !h.WasTold(its[0].AlertID, its[0].Revision, its[0].At):
			found.add(device, its[0].At, "no message tells of revision %d of alert %d, which added run %d", its[0].Revision, its[0].AlertID, run.GetId())
		}
	}

	return found
}

func isFault(run *automationv1.Run) bool {
	return run.GetStatus() == automationv1.RunStatus_RUN_STATUS_FAILED && !slices.Contains(meantEndings, run.GetErrorCode())
}

// Faulted are the runs that ended as faults.
func (h *History) Faulted() []*automationv1.Run {
	return list.Filter(h.Stored.Runs, isFault)
}

// WasTold reports whether a message covers an alert's revision, which was made at an instant. A database that has lost writes
// gives out revisions again, so a message from before that loss does not count.
func (h *History) WasTold(alertID, revision int64, made time.Time) bool {
	return slices.ContainsFunc(h.Messages, func(message Message) bool {
		return !h.lossBetween(message.At, made) && slices.ContainsFunc(message.Events, func(event *adminv1.AlertEvent) bool {
			return event.GetAlert().GetId() == alertID && event.GetPreviousRevision() < revision && revision <= event.GetAlert().GetRevision()
		})
	})
}
