package jobdef

import (
	"cmp"
	"maps"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/attempt"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Check is Decode for a job that did not come whole in a request, and so has yet to pass its protovalidate rules.
func Check(message *automationv1.Job, types CommandTypes, now time.Time) (*Job, error) {
	if err := apierror.Validate(message); err != nil {
		return nil, err
	}

	return Decode(message, types, now)
}

// Decode checks a caller's command, and returns a new job with the defaults filled in.
// It leaves the schedule unread and unstarted: call Inherit, and then StartSchedule.
func Decode(message *automationv1.Job, types CommandTypes, now time.Time) (*Job, error) {
	return decode(message, &Job{}, types, now)
}

// decode does not question an expression or a window that the old job has already.
func decode(message *automationv1.Job, old *Job, types CommandTypes, now time.Time) (*Job, error) {
	payload, err := types.Check(message.GetCommandType(), message.GetCommandPayload())
	if err != nil {
		return nil, err
	}

	job := &Job{
		DeviceID:       message.GetDeviceId(),
		Name:           message.GetName(),
		ScheduleType:   ScheduleTypes.Decode(message.GetScheduleType()),
		ScheduleExpr:   message.GetScheduleExpr(),
		CommandType:    message.GetCommandType(),
		CommandPayload: payload,
		Enabled:        message.Enabled == nil || message.GetEnabled(),
		Priority:       defaultPriority,
		Labels:         map[string]string{},
		Retry:          attempt.RetryPolicy(message.GetRetry(), DefaultRetryDelays),
		AckTimeout:     cmp.Or(message.GetAckTimeout().AsDuration(), attempt.DefaultAckTimeout),
		Backlog:        cmp.Or(Backlogs.Decode(message.GetBacklog()), defaultBacklog),
		Version:        1,
		ValidFrom:      convert.Time(message.GetValidFrom(), time.Second),
		ValidTo:        convert.Time(message.GetValidTo(), time.Second),
		CreatedAt:      now,
		UpdatedAt:      now,
	}

	if err := job.setWindow(message.GetWindow(), old, types[job.CommandType]); err != nil {
		return nil, err
	}

	if err := schedule.CheckNew(job.Schedule(), old.Schedule()); err != nil {
		return nil, schedule.APIError(err)
	}

	job.setSite(message.GetTimezone(), message.GetLocation())
	maps.Copy(job.Labels, message.GetLabels())

	if message.Priority != nil {
		job.Priority = message.GetPriority()
	}

	if message.GetMaxLateness() != nil {
		job.MaxLateness = new(message.GetMaxLateness().AsDuration())
	}

	return job, nil
}

// OneOff returns the job that carries a single command.
func OneOff(request *automationv1.SendCommandRequest, types CommandTypes, now time.Time) (*Job, error) {
	job, err := Decode(&automationv1.Job{
		DeviceId:       request.GetDeviceId(),
		Name:           request.GetCommandType(),
		ScheduleType:   automationv1.ScheduleType_SCHEDULE_TYPE_ONCE,
		ScheduleExpr:   now.Format(time.RFC3339),
		Timezone:       DefaultTimezone,
		CommandType:    request.GetCommandType(),
		CommandPayload: request.GetCommandPayload(),
		Priority:       request.Priority,
		Labels:         request.GetLabels(),
		Retry:          request.GetRetry(),
		AckTimeout:     request.GetAckTimeout(),
		MaxLateness:    request.GetMaxLateness(),
	}, types, now)
	if err != nil {
		return nil, err
	}

	job.OneOff = true

	return job, nil
}

// Revise checks what a job is to become, and returns its next version, with its schedule started.
//
// A job that follows its device's zone goes on doing so if wanted has that zone and timezone_from_device, as Encode
// leaves them. Any other zone becomes the job's own, and none makes it follow the device's.
func Revise(old *Job, wanted *automationv1.Job, device Site, types CommandTypes, now time.Time) (*Job, error) {
	if err := apierror.Validate(wanted); err != nil {
		return nil, err
	}

	job, err := decode(wanted, old, types, now)
	if err != nil {
		return nil, err
	}

	job.ID, job.Version, job.CreatedAt, job.LastRunAt = old.ID, old.Version+1, old.CreatedAt, old.LastRunAt

	if old.TimezoneFromDevice && wanted.GetTimezoneFromDevice() && wanted.GetTimezone() == old.Timezone {
		job.TimezoneFromDevice = true
	}

	job.Inherit(device)
	job.keepStart(old)
	job.carryOn(old, now)

	// Whatever is due by now gets its run first, so the schedule goes on from now. A schedule that is over is an error
	// only if this change wrote it.
	if err := job.StartSchedule(now); err != nil && job.Schedule() != old.Schedule() {
		return nil, err
	}

	return job, nil
}

// Encode returns the job as the API shows it.
func Encode(job *Job) *automationv1.Job {
	return &automationv1.Job{
		Id:             job.ID,
		DeviceId:       job.DeviceID,
		Name:           job.Name,
		ScheduleType:   ScheduleTypes.Encode(job.ScheduleType),
		ScheduleExpr:   job.ScheduleExpr,
		Timezone:       job.Timezone,
		CommandType:    job.CommandType,
		CommandPayload: convert.Struct(job.CommandPayload),
		Enabled:        new(job.Enabled),
		Priority:       new(job.Priority),
		ValidFrom:      convert.Timestamp(job.ValidFrom),
		ValidTo:        convert.Timestamp(job.ValidTo),
		LastRunAt:      convert.Timestamp(job.LastRunAt),
		NextRunAt:      convert.Timestamp(job.NextRunAt),
		CreatedAt:      timestamppb.New(job.CreatedAt),
		UpdatedAt:      timestamppb.New(job.UpdatedAt),
		Labels:         job.Labels,
		Retry: &automationv1.RetryPolicy{
			Delays:            list.Map(job.Retry.Delays, durationpb.New),
			NonRetryableCodes: job.Retry.NonRetryableCodes,
		},
		AckTimeout:  durationpb.New(job.AckTimeout),
		MaxLateness: convert.Duration(job.MaxLateness),
		Backlog:     Backlogs.Encode(job.Backlog),
		Etag:        convert.Etag(job.Version),
		OneOff:      job.OneOff,
		Location:    job.ownLocation(),
		Window:      encodeWindow(job.Window),

		TimezoneFromDevice: job.TimezoneFromDevice,
	}
}
