//go:build e2e

package e2e

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/e2e/history"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// target is one job's occurrence in a burst.
type target struct {
	job     *automationv1.Job
	instant time.Time
	request string
	// runID is that of the prepared run, or zero.
	runID int64
}

// burstCall is aimed at one device of a burst.
type burstCall struct {
	name string
	// do returns when it is over, with the time at which it was acknowledged, if it was.
	do func(context.Context, *world, target) time.Time
}

var burstCalls = []burstCall{
	{"look for the run", lookForRun},
	{"hold the device", func(ctx context.Context, w *world, at target) time.Time {
		devices := []string{at.job.GetDeviceId()}

		return w.holdOver(ctx, at.instant, at.request, &automationv1.Hold{DeviceIds: devices}, devices)
	}},
	{"hold its label", func(ctx context.Context, w *world, at target) time.Time {
		block := blockOf(at.job.GetDeviceId())

		return w.holdOver(ctx, at.instant, at.request, &automationv1.Hold{Labels: map[string]string{"block": block}},
			list.Filter(fleetDevices, func(device string) bool { return blockOf(device) == block }))
	}},
	{"stop and release the device", func(ctx context.Context, w *world, at target) (released time.Time) {
		devices := []string{at.job.GetDeviceId()}

		w.hold(ctx, at.request, &automationv1.Hold{DeviceIds: devices, Stop: true}, devices, func(stop *history.Stop) {
			w.release(ctx, stop)
			released = stop.Released
		})

		return released
	}},
	{"change the payload", func(ctx context.Context, w *world, at target) time.Time {
		const seconds = wateringSeconds / 2

		return changeJob(ctx, w, at, history.JobChange{Duration: time.Duration(seconds) * time.Second}, w.Automation.UpdateJob,
			&automationv1.UpdateJobRequest{Job: &automationv1.Job{Id: at.job.GetId(), CommandPayload: w.object(map[string]any{"duration_sec": seconds})}})
	}},
	{"disable the job", func(ctx context.Context, w *world, at target) time.Time {
		return changeJob(ctx, w, at, history.JobChange{Disables: true}, w.Automation.UpdateJob,
			&automationv1.UpdateJobRequest{Job: &automationv1.Job{Id: at.job.GetId(), Enabled: new(false)}})
	}},
	{"delete the job", func(ctx context.Context, w *world, at target) time.Time {
		return changeJob(ctx, w, at, history.JobChange{Deletes: true}, w.deleteJob, &automationv1.DeleteJobRequest{Id: at.job.GetId()})
	}},
	{"add a job that ranks first", addRival},
	{"trigger the job", func(ctx context.Context, w *world, at target) time.Time { return w.trigger(ctx, at.request, at.job) }},
	{"send a command", func(ctx context.Context, w *world, at target) time.Time {
		return w.sendCommand(ctx, &automationv1.SendCommandRequest{DeviceId: at.job.GetDeviceId(), CommandType: "PUMP_STOP", RequestId: at.request})
	}},
}

// holdOver keeps a hold in force until after the instant.
func (w *world) holdOver(ctx context.Context, instant time.Time, request string, hold *automationv1.Hold, devices []string) (answered time.Time) {
	w.hold(ctx, request, hold, devices, func(stop *history.Stop) {
		answered = stop.Answered

		sleep.For(ctx, time.Until(instant)+time.Second)
		w.release(ctx, stop)
	})

	return answered
}

func changeJob[Request, Response any](
	ctx context.Context, w *world, at target, change history.JobChange, method func(context.Context, *Request) (*Response, error), request *Request,
) time.Time {
	change.Asked = time.Now()

	if call(ctx, w.caller, method, request) != nil {
		change.Answered = time.Now()
		w.record(func(h *history.History) { h.Acknowledged.JobChanges[at.job.GetId()] = change })
	}

	return change.Answered
}

// deleteJob takes a job that is gone for the work of an earlier try, whose reply was lost.
func (w *world) deleteJob(ctx context.Context, request *automationv1.DeleteJobRequest) (*automationv1.DeleteJobResponse, error) {
	response, err := w.Automation.DeleteJob(ctx, request)
	if client.Reason(err) == apiv1.ErrorReason_ERROR_REASON_NOT_FOUND {
		return &automationv1.DeleteJobResponse{}, nil
	}

	return response, err
}

func addRival(ctx context.Context, w *world, at target) time.Time {
	job := burstJob(at.request, at.job.GetDeviceId(), at.instant, at.instant)
	job.CommandType, job.Priority = "RESTART", new(int32(1))

	created, last := timedCall(ctx, w.caller, w.Automation.CreateJob, &automationv1.CreateJobRequest{Job: job, RequestId: at.request})
	if created == nil {
		return time.Time{}
	}

	acknowledge(w, &w.recorded.Acknowledged.Jobs, created.GetJob(), last)
	acknowledge(w, &w.recorded.Acknowledged.Rivals, created.GetJob(), last)

	return last.Answered
}

// lookForRun asks the methods that could give a prepared run away.
func lookForRun(ctx context.Context, w *world, at target) time.Time {
	device := at.job.GetDeviceId()

	for _, run := range call(ctx, w.caller, w.Automation.ListRuns, &automationv1.ListRunsRequest{From: timestamppb.New(at.instant)}).GetRuns() {
		w.sight("ListRuns", run.GetDeviceId(), run.GetScheduledAt())
	}

	for _, command := range call(ctx, w.caller, w.Gateway.PollCommands, &automationv1.PollCommandsRequest{DeviceIds: []string{device}, Wait: durationpb.New(0)}).GetCommands() {
		w.sight("PollCommands", device, command.GetScheduledAt())
	}

	for _, activity := range call(ctx, w.caller, w.Device.GetDevice, &automationv1.GetDeviceRequest{Id: device}).GetDevice().GetActivities() {
		w.sight("GetDevice", device, activity.GetStartedAt())
	}

	w.sight("GetJob", device, call(ctx, w.caller, w.Automation.GetJob, &automationv1.GetJobRequest{Id: at.job.GetId()}).GetJob().GetLastRunAt())

	// Its not being found is the right answer, and no surprise.
	trying, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	if found, err := w.Automation.GetRun(trying, &automationv1.GetRunRequest{Id: at.runID}); err == nil {
		w.sight("GetRun", device, found.GetRun().GetScheduledAt())
	}

	return time.Now()
}

func (w *world) sight(method, device string, due *timestamppb.Timestamp) {
	seen := history.Sighting{Method: method, Device: device, Due: due.AsTime(), At: time.Now()}

	w.record(func(h *history.History) { h.Sightings = append(h.Sightings, seen) })
}
