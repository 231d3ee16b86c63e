//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/e2e/history"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	// fleetSize leaves enough for a preparation even when some of the jobs have been disabled or deleted.
	fleetSize = 2100
	// fleetBatch is how many jobs or results go in one call, which must not take longer than callTimeout.
	fleetBatch = 300
	// fleetTimeout is over 5 s, since a command that expires sooner is not prepared.
	fleetTimeout = 6 * time.Second
)

// The fleet is the devices of the bursts. The first few are on MQTT, and a gateway has the others.
var (
	fleetDevices     = fleetIDs()
	mqttFleetDevices = fleetDevices[:20]
)

func fleetIDs() (ids []string) {
	for n := range fleetSize {
		ids = append(ids, fmt.Sprintf("field-%04d", n))
	}

	return ids
}

// blockOf is the value of a label that a hundredth of the fleet shares.
func blockOf(device string) string { return "b" + device[len(device)-2:] }

// devices are all that the trial has registered.
func (plan trial) devices() []string {
	if plan.bursts {
		return slices.Concat(allDevices, fleetDevices)
	}

	return allDevices
}

func (w *world) registerFleet(ctx context.Context) {
	rows := list.Map(fleetDevices, func(device string) string { return device + ",block=" + blockOf(device) + "\n" })

	stream, err := w.Device.ImportDevices(ctx, &automationv1.ImportDevicesRequest{
		Upload: &apiv1.Upload{Content: []byte("id,labels\n" + strings.Join(rows, ""))},
	})
	require.NoError(w.t, err)

	defer stream.Close()

	for imported := false; !imported; {
		message, err := stream.Receive()
		require.NoError(w.t, err)

		imported = message.GetSummary() != nil
	}
}

// createFleetJobs has every pump of the fleet start at each burst from first to last, and returns the jobs.
func (w *world) createFleetJobs(ctx context.Context, first, last time.Time) (jobs []*automationv1.Job) {
	for devices := range slices.Chunk(fleetDevices, fleetBatch) {
		batch := list.Map(devices, func(device string) *automationv1.Job {
			job := burstJob(fmt.Sprint("burst ", first.Unix(), " ", device), device, first, last)
			job.CommandType, job.CommandPayload = "PUMP_START", w.object(map[string]any{"duration_sec": wateringSeconds})

			return job
		})

		created, answered := timedCall(ctx, w.caller, w.Automation.BatchCreateJobs,
			&automationv1.BatchCreateJobsRequest{Jobs: batch, RequestId: batch[0].GetName()})

		for _, job := range created.GetJobs() {
			acknowledge(w, &w.recorded.Acknowledged.Jobs, job, answered)
		}

		jobs = append(jobs, created.GetJobs()...)
	}

	return jobs
}

// burstJob has no command yet. It is valid for a little longer, since its commands expire 5 s after that.
func burstJob(name, device string, first, last time.Time) *automationv1.Job {
	return &automationv1.Job{
		Name: name, DeviceId: device, ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL, ScheduleExpr: burstPeriod.String(),
		ValidFrom: timestamppb.New(first), ValidTo: timestamppb.New(last.Add(burstPeriod / 2)),
		AckTimeout: durationpb.New(fleetTimeout), MaxLateness: durationpb.New(longestLateness), Retry: twoRetries(),
	}
}

// serveFleet asks for every device, as the gateway of a large fleet does, and answers many commands in one call.
func (w *world) serveFleet(ctx context.Context) {
	var busy sync.WaitGroup
	defer busy.Wait()

	receive(ctx, w.caller, w.Gateway.ReceiveCommands, func() *automationv1.ReceiveCommandsRequest {
		return &automationv1.ReceiveCommandsRequest{}
	}, func(message *automationv1.ReceiveCommandsResponse) {
		var answers []history.Answer

		for _, command := range list.Map(message.GetCommands(), orderOf) {
			if _, served := slices.BinarySearch(fleetDevices[len(mqttFleetDevices):], command.Device); !served {
				continue
			}

			if answer, expired := w.arrive(command); !expired {
				answers = append(answers, answer)
			}
		}

		for some := range slices.Chunk(answers, fleetBatch) {
			busy.Go(func() { w.answer(ctx, some, w.reportTo(ctx)) })
		}
	})
}
