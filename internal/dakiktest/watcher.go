package dakiktest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// WaitTimeout is how long a test waits for what must happen.
const WaitTimeout = time.Minute

// Watcher sends commands to a running server, and waits for what comes of them.
type Watcher struct {
	tb  testing.TB
	api *client.Client
}

// Watch returns a watcher of the server that api calls.
func Watch(tb testing.TB, api *client.Client) Watcher {
	tb.Helper()

	return Watcher{tb: tb, api: api}
}

// AwaitBroker returns the status of the broker with that name, once it meets the condition.
func (w Watcher) AwaitBroker(name string, condition func(*adminv1.Broker) bool) *adminv1.Broker {
	w.tb.Helper()

	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		status, err := w.api.Admin.GetStatus(w.tb.Context(), &adminv1.GetStatusRequest{})
		require.NoError(w.tb, err)

		for _, each := range status.GetBrokers() {
			if each.GetName() == name && condition(each) {
				return each
			}
		}

		require.Less(w.tb, time.Since(began), WaitTimeout, "the status is %v", status.GetBrokers())
	}
}

// CaughtUp is the condition that a broker works both ways, and has had every event.
func CaughtUp(status *adminv1.Broker) bool {
	return status.GetPublishing().GetUp() && status.GetConsuming().GetUp() && status.GetBacklogEvents() == 0
}

// Down is the condition that a broker fails both ways.
func Down(status *adminv1.Broker) bool {
	return status.GetPublishing().GetError() != "" && status.GetConsuming().GetError() != ""
}

// StopPump sends that command to a device, and returns the run.
func (w Watcher) StopPump(deviceID string) *automationv1.Run {
	w.tb.Helper()

	sent, err := w.api.Automation.SendCommand(w.tb.Context(), &automationv1.SendCommandRequest{DeviceId: deviceID, CommandType: "PUMP_STOP"})
	require.NoError(w.tb, err)

	return sent.GetRun()
}

// AwaitRun returns a run once it has that status.
func (w Watcher) AwaitRun(id int64, status automationv1.RunStatus) *automationv1.Run {
	w.tb.Helper()

	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		found, err := w.api.Automation.GetRun(w.tb.Context(), &automationv1.GetRunRequest{Id: id})
		require.NoError(w.tb, err)

		if found.GetRun().GetStatus() == status {
			return found.GetRun()
		}

		require.Less(w.tb, time.Since(began), WaitTimeout, "the run is %v", found.GetRun())
	}
}
