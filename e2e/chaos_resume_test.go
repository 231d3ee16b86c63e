//go:build e2e

package e2e

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/e2e/history"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// inspection is how long the operator leaves a write-off's hold in force. Every pump's job falls due meanwhile.
const inspection = 1200 * ms

// watchStatus is the operator who deals with write-offs, until the faults end.
func (w *world) watchStatus(ctx context.Context) {
	for time.Now().Before(w.end) && sleep.For(ctx, operatorPace) {
		w.resume(ctx)
	}
}

// resume does what dakik status says after a write-off. It reports whether the service was running, with none to deal with.
func (w *world) resume(ctx context.Context) bool {
	status := call(ctx, w.caller, w.Admin.GetStatus, &adminv1.GetStatusRequest{})
	if status.GetLeader() == nil || status.GetDatabase().GetWriteError() != "" {
		return false
	}

	w.releaseAgain(ctx)

	writeOff := status.GetDatabase().GetWriteOff()
	if writeOff != nil {
		w.liftWriteOff(ctx, writeOff)
	}

	w.decideHeld(ctx)

	return writeOff == nil
}

func (w *world) liftWriteOff(ctx context.Context, writeOff *adminv1.WriteOff) {
	if id := writeOff.GetHoldId(); id != 0 {
		sleep.For(ctx, inspection)

		w.record(func(h *history.History) {
			if h.Resumed[id].IsZero() {
				h.Resumed[id] = time.Now()
			}
		})
		call(ctx, w.caller, w.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: id})
	}

	for _, name := range writeOff.GetPausedWorkflows() {
		call(ctx, w.caller, w.Workflow.ResumeWorkflow, &workflowv1.ResumeWorkflowRequest{Workflow: name})
	}

	if writeOff.GetMailSwitchedOff() {
		call(ctx, w.caller, w.Notification.UpdateSettings, &notificationv1.UpdateSettingsRequest{
			Settings: &notificationv1.Settings{Enabled: new(true)}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"enabled"}},
		})
	}
}

// releaseAgain remakes the releases that were lost. It leaves any other hold in force, for the checks to find.
func (w *world) releaseAgain(ctx context.Context) {
	for _, hold := range call(ctx, w.caller, w.Automation.ListHolds, &automationv1.ListHoldsRequest{}).GetHolds() {
		var lost bool

		w.record(func(h *history.History) {
			lost = slices.ContainsFunc(h.Acknowledged.Stops, func(stop history.Stop) bool {
				return stop.GetId() == hold.GetId() && h.MayBeLost(history.Call{Asked: stop.ReleaseAsked, Answered: stop.Released})
			})
		})

		if lost {
			call(ctx, w.caller, w.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: hold.GetId()})
		}
	}
}

// decideHeld deals with the executions that a write-off has stopped. It cancels those whose cancel was lost, and every
// third. It redrives the others, and gives them their signal again. It also cancels the batches that too many failures have
// stopped. It leaves children to their parents.
func (w *world) decideHeld(ctx context.Context) {
	var deeds sync.WaitGroup
	defer deeds.Wait()

	held := &workflowv1.ListExecutionsRequest{Status: workflowv1.ExecutionStatus_EXECUTION_STATUS_HELD}

	for _, execution := range call(ctx, w.caller, w.Workflow.ListExecutions, held).GetExecutions() {
		if execution.GetParentId() == 0 {
			deeds.Go(func() { w.decide(ctx, execution) })
		}
	}
}

func (w *world) decide(ctx context.Context, held *workflowv1.Execution) {
	id := held.GetId()
	cancels := id%3 == 0 || held.GetError().GetCode() == "TOO_MANY_FAILURES"

	w.record(func(h *history.History) {
		cancels = cancels || slices.ContainsFunc(h.Acknowledged.Cancels, func(cancelled *workflowv1.Execution) bool { return cancelled.GetId() == id })
	})

	if cancels {
		call(ctx, w.caller, w.Workflow.CancelExecution, &workflowv1.CancelExecutionRequest{Id: id})

		return
	}

	execution := call(ctx, w.caller, w.Workflow.GetExecution, &workflowv1.GetExecutionRequest{Id: id}).GetExecution()
	redrive := history.Redrive{Call: history.Call{Asked: time.Now()}, ExecutionID: id, Valve: history.ValveOf(execution)}

	call(ctx, w.caller, w.Workflow.RedriveExecution, &workflowv1.RedriveExecutionRequest{Id: id, RequestId: rand.Text()})

	redrive.Answered = time.Now()

	w.record(func(h *history.History) { h.Redrives = append(h.Redrives, redrive) })

	// A wait that still has its answer refuses this one.
	if held.GetWorkflow() == history.Watering || held.GetWorkflow() == history.Batch {
		call(ctx, w.caller, w.Workflow.SignalExecution, &workflowv1.SignalExecutionRequest{Id: id, Signal: "go-ahead", RequestId: rand.Text()})
	}
}
