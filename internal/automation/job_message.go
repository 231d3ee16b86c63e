package automation

import (
	"cmp"
	"maps"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/job"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/attempt"
	"github.com/dakik-dev/dakik/internal/list"
)

var (
	scheduleTypes = convert.NewEnum[job.ScheduleType, automationv1.ScheduleType]()
	backlogs      = convert.NewEnum[job.Backlog, automationv1.Backlog]()
)

// checkJob is decodeJob for a job that did not come whole in a request, and so has yet to pass its protovalidate rules.
func checkJob(message *automationv1.Job, types *catalog, now time.Time) (*ent.Job, error) {
	if err := apierror.Validate(message); err != nil {
		return nil, err
	}

	return decodeJob(message, types, now)
}

// decodeJob checks a caller's command, and returns the row of a new job with the defaults filled in.
// It leaves the schedule unchecked and unstarted.
func decodeJob(message *automationv1.Job, types *catalog, now time.Time) (*ent.Job, error) {
	payload, err := types.check(message.GetCommandType(), message.GetCommandPayload())
	if err != nil {
		return nil, err
	}

	row := &ent.Job{
		DeviceID:       message.GetDeviceId(),
		Shard:          shardOf(message.GetDeviceId()),
		Name:           message.GetName(),
		ScheduleType:   scheduleTypes.Decode(message.GetScheduleType()),
		ScheduleExpr:   message.GetScheduleExpr(),
		Timezone:       cmp.Or(message.GetTimezone(), job.DefaultTimezone),
		CommandType:    message.GetCommandType(),
		CommandPayload: payload,
		Enabled:        message.Enabled == nil || message.GetEnabled(),
		Priority:       job.DefaultPriority,
		Labels:         map[string]string{},
		Retry:          attempt.RetryPolicy(message.GetRetry(), defaultDelays),
		AckTimeout:     cmp.Or(message.GetAckTimeout().AsDuration(), attempt.DefaultAckTimeout),
		Backlog:        cmp.Or(backlogs.Decode(message.GetBacklog()), job.DefaultBacklog),
		Version:        job.DefaultVersion,
		ValidFrom:      convert.Time(message.GetValidFrom(), time.Second),
		ValidTo:        convert.Time(message.GetValidTo(), time.Second),
		CreatedAt:      now,
		UpdatedAt:      now,
	}

	maps.Copy(row.Labels, message.GetLabels())

	if message.Priority != nil {
		row.Priority = message.GetPriority()
	}

	if message.GetMaxLateness() != nil {
		row.MaxLateness = new(message.GetMaxLateness().AsDuration())
	}

	return row, nil
}

func encodeJob(row *ent.Job) *automationv1.Job {
	return &automationv1.Job{
		Id:             row.ID,
		DeviceId:       row.DeviceID,
		Name:           row.Name,
		ScheduleType:   scheduleTypes.Encode(row.ScheduleType),
		ScheduleExpr:   row.ScheduleExpr,
		Timezone:       row.Timezone,
		CommandType:    row.CommandType,
		CommandPayload: convert.Struct(row.CommandPayload),
		Enabled:        new(row.Enabled),
		Priority:       new(row.Priority),
		ValidFrom:      convert.Timestamp(row.ValidFrom),
		ValidTo:        convert.Timestamp(row.ValidTo),
		LastRunAt:      convert.Timestamp(row.LastRunAt),
		NextRunAt:      convert.Timestamp(row.NextRunAt),
		CreatedAt:      timestamppb.New(row.CreatedAt),
		UpdatedAt:      timestamppb.New(row.UpdatedAt),
		Labels:         row.Labels,
		Retry: &automationv1.RetryPolicy{
			Delays:            list.Map(row.Retry.Delays, durationpb.New),
			NonRetryableCodes: row.Retry.NonRetryableCodes,
		},
		AckTimeout:  durationpb.New(row.AckTimeout),
		MaxLateness: convert.Duration(row.MaxLateness),
		Backlog:     backlogs.Encode(row.Backlog),
		Etag:        convert.Etag(row.Version),
		OneOff:      row.OneOff,
	}
}
