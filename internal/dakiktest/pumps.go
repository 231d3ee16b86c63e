package dakiktest

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// PumpStarts returns jobs that start pump-0, pump-1 and so on, each once at that instant and for an hour.
func PumpStarts(count int, at time.Time) []*automationv1.Job {
	jobs := make([]*automationv1.Job, count)
	for i := range jobs {
		jobs[i] = &automationv1.Job{
			DeviceId: fmt.Sprint("pump-", i), Name: "start", CommandType: "PUMP_START", CommandPayload: ForAnHour(),
			ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_ONCE, ScheduleExpr: at.UTC().Format(time.RFC3339),
		}
	}

	return jobs
}

// ForAnHour is a payload of PUMP_START.
func ForAnHour() *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{"duration_sec": structpb.NewNumberValue(time.Hour.Seconds())}}
}

// StartPump sends that command to a device, and returns the run.
func (w Watcher) StartPump(deviceID string) *automationv1.Run {
	w.tb.Helper()

	sent, err := w.api.Automation.SendCommand(w.tb.Context(),
		&automationv1.SendCommandRequest{DeviceId: deviceID, CommandType: "PUMP_START", CommandPayload: ForAnHour()})
	require.NoError(w.tb, err)

	return sent.GetRun()
}

// AddDevice registers a device at an address.
func (w Watcher) AddDevice(id, address string) {
	w.tb.Helper()

	_, err := w.api.Device.CreateDevice(w.tb.Context(), &automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: id, Address: address}})
	require.NoError(w.tb, err)
}

// SetAddress replaces a device's controller.
func (w Watcher) SetAddress(id, address string) {
	w.tb.Helper()

	_, err := w.api.Device.UpdateDevice(w.tb.Context(), &automationv1.UpdateDeviceRequest{
		Device: &automationv1.Device{Id: id, Address: address}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"address"}},
	})
	require.NoError(w.tb, err)
}

// LastSeen returns the zero time for a device that has never been heard from.
func (w Watcher) LastSeen(id string) time.Time {
	w.tb.Helper()

	found, err := w.api.Device.GetDevice(w.tb.Context(), &automationv1.GetDeviceRequest{Id: id})
	require.NoError(w.tb, err)

	if at := found.GetDevice().GetLastSeenAt(); at != nil {
		return at.AsTime()
	}

	return time.Time{}
}
