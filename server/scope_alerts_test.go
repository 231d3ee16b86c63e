package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

func TestALimitedCallerPagesPastOthersAlerts(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)
	f.openAlerts()

	// A warning comes after the critical alerts, although it is newer.
	f.refuse(f.north.run)
	warning := f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_DEVICE_FAILING)[0].GetId()

	var ids []int64

	for request := (&adminv1.ListAlertsRequest{PageSize: 1}); len(ids) == 0 || request.GetPageToken() != ""; {
		page, err := f.Dial(f.key).Admin.ListAlerts(t.Context(), request)
		require.NoError(t, err)
		require.Len(t, page.GetAlerts(), 1)

		ids, request.PageToken = append(ids, page.GetAlerts()[0].GetId()), page.GetNextPageToken()
	}

	require.Equal(t, []int64{f.losses, f.north.alert, warning}, ids)
}

// openAlerts gives each farm an alert of its own, since FARM-well refuses its stop. The farms share another, since each
// FARM-meter loses a run. One more is about no device.
func (f *twoFarms) openAlerts() {
	f.t.Helper()

	for i, each := range []*farm{&f.north, &f.south} {
		f.countFrom([]int{northIDs, southIDs}[i] + 100)

		stops, err := f.Automation.ListRuns(f.t.Context(), &automationv1.ListRunsRequest{DeviceId: each.name + "-well"})
		require.NoError(f.t, err)

		f.refuse(stops.GetRuns()[0].GetId())
		each.alert = f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_STOP_UNCONFIRMED)[0].GetId()
	}

	require.NotEqual(f.t, f.north.alert, f.south.alert)
	f.countFrom(fleetIDs + 100)

	for _, name := range []string{"north", "south"} {
		_, err := f.Device.CreateDevice(f.t.Context(),
			&automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: name + "-meter", Labels: map[string]string{"farm": name}}})
		require.NoError(f.t, err)

		f.loseRun(name + "-meter")
	}

	f.losses = f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_RUN_LOST)[0].GetId()

	f.failExecution("south-billing")
	require.Len(f.t, f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_EXECUTION_FAILED), 1)

	f.countFrom(newIDs)
}

func (f *twoFarms) refuse(runID int64) {
	f.t.Helper()

	_, err := f.Gateway.ReportResults(f.t.Context(), &automationv1.ReportResultsRequest{
		Results: []*automationv1.Result{{RunId: runID, Attempt: 1, Error: &automationv1.CommandError{Code: "JAMMED"}}},
	})
	require.NoError(f.t, err)
}

// loseRun returns the resource of the run.
func (f *twoFarms) loseRun(deviceID string) string {
	f.t.Helper()

	sent, err := f.Automation.SendCommand(f.t.Context(),
		&automationv1.SendCommandRequest{DeviceId: deviceID, CommandType: "RESTART", Retry: &automationv1.RetryPolicy{}})
	require.NoError(f.t, err)

	f.Dispatch()
	f.refuse(sent.GetRun().GetId())
	require.NoError(f.t, f.Replica.Alerts.Refresh(f.t.Context()))

	return fmt.Sprint("runs/", sent.GetRun().GetId())
}

func (f *twoFarms) failExecution(workflow string) {
	f.t.Helper()

	definition := &workflowv1.Workflow{}
	require.NoError(f.t, protojson.Unmarshal([]byte(`{"name": "`+workflow+`", "steps": [{"name": "bill", "task": {"handler": "bill"}}]}`), definition))

	_, err := f.Workflow.ApplyWorkflow(f.t.Context(), &workflowv1.ApplyWorkflowRequest{Workflow: definition})
	require.NoError(f.t, err)

	_, err = f.Workflow.StartExecution(f.t.Context(), &workflowv1.StartExecutionRequest{Workflow: workflow})
	require.NoError(f.t, err)

	polled, err := f.Worker.PollTasks(f.t.Context(), &workflowv1.PollTasksRequest{Handlers: []string{"bill"}})
	require.NoError(f.t, err)

	_, err = f.Worker.ReportTasks(f.t.Context(), &workflowv1.ReportTasksRequest{
		Results: []*workflowv1.TaskResult{{Token: polled.GetTasks()[0].GetToken(), Error: &workflowv1.TaskError{Code: "ERP_DOWN", Permanent: true}}},
	})
	require.NoError(f.t, err)
}

// readPastLosses reads a stream of alerts until it has had the chance to tell of a new loss of each farm.
func (f *twoFarms) readPastLosses(next func() (string, error)) string {
	f.t.Helper()

	all, err := next()
	require.NoError(f.t, err)

	f.loseRun("south-probe")

	return f.readUntil(f.loseRun("north-probe"), all, next)
}
