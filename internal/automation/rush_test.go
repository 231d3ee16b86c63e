package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation"
)

func TestAnOperatorsStopDoesNotWaitForTheRestOfABurst(t *testing.T) {
	f := newFarm(t)

	var devices []string

	for i := 0; len(devices) <= 3*automation.BatchDevices; i++ {
		if device := fmt.Sprint("d", i); automation.ShardOf(device) == 0 {
			devices = append(devices, device)
		}
	}

	createMany(t, f.Server, len(devices), func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": %q`, devices[i])) })
	f.Clock.Advance(time.Minute)

	pass := func() {
		_, err := f.Replica.Automation.Dispatch(t.Context(), 0)
		require.NoError(t, err)
	}

	pass()
	require.True(t, f.Replica.Automation.Rushing())

	start := f.receive(f.gateway, automation.BatchDevices)[0]
	stop := f.send(fmt.Sprintf(`"device_id": %q, "command_type": "PUMP_STOP"`, start.GetDeviceId()))

	pass()
	require.False(t, f.Replica.Automation.Rushing())

	f.ack(start)
	pass()
	f.requireState(stop.GetId(), "sent")
}
