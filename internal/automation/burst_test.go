package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/store"
)

// dueBurst makes more jobs due in shard 0 than three passes take, and returns a device of that shard that has none.
func (f *fixture) dueBurst() (idle string) {
	var devices []string

	for i := 0; len(devices) <= 3*store.BatchSize+1; i++ {
		if device := fmt.Sprint("d", i); store.ShardOf(device) == 0 {
			devices = append(devices, device)
		}
	}

	createMany(f.t, f.Server, len(devices)-1, func(i int) *automationv1.Job { return jobWith(f.t, fmt.Sprintf(`"device_id": %q`, devices[i])) })
	f.Clock.Advance(time.Minute)

	return devices[len(devices)-1]
}

func (f *fixture) pass() {
	_, err := f.Replica.Automation.Dispatch(f.t.Context(), 0)
	require.NoError(f.t, err)
}

func TestAnOperatorsStopDoesNotWaitForTheRestOfABurst(t *testing.T) {
	f := newFixture(t)
	f.dueBurst()

	f.pass()

	start := f.receive(f.gateway, store.BatchSize)[0]
	stop := f.send(fmt.Sprintf(`"device_id": %q, "command_type": "PUMP_STOP"`, start.GetDeviceId()))

	f.pass()

	f.ack(start)
	f.pass()
	f.requireState(stop.GetId(), "sent")
}
