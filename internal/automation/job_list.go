package automation

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/predicate"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ListJobs lists jobs, oldest first.
func (s *Service) ListJobs(ctx context.Context, request *automationv1.ListJobsRequest) (*automationv1.ListJobsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	query := s.db.Job.Query().Where(jobFilters(request)...).Where(job.IDGT(wanted.AfterOr(0))).Order(ent.Asc(job.FieldID)).Limit(wanted.Limit())

	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}

	jobs, next := page.Fill(wanted, rows, func(row *ent.Job) int64 { return row.ID }, encodeJob)

	return &automationv1.ListJobsResponse{Jobs: jobs, NextPageToken: next}, nil
}

func jobFilters(request *automationv1.ListJobsRequest) []predicate.Job {
	filters := []predicate.Job{job.DeletedAtIsNil()}

	when := func(asked bool, filter ...predicate.Job) {
		if asked {
			filters = append(filters, filter...)
		}
	}

	scheduleType, state := scheduleTypes.Decode(request.GetScheduleType()), request.GetState()

	when(!request.GetIncludeOneOff(), job.OneOff(false))
	when(request.GetDeviceId() != "", job.DeviceID(request.GetDeviceId()))
	when(len(request.GetLabels()) > 0, postgres.Contains(job.FieldLabels, request.GetLabels()))
	when(request.GetCommandType() != "", job.CommandType(request.GetCommandType()))
	when(scheduleType != "", job.ScheduleTypeEQ(scheduleType))
	when(request.GetName() != "", postgres.ContainsText(job.FieldName, request.GetName()))
	when(state == automationv1.JobState_JOB_STATE_ACTIVE, job.NextRunAtNotNil())
	when(state == automationv1.JobState_JOB_STATE_DISABLED, job.Enabled(false))
	when(state == automationv1.JobState_JOB_STATE_FINISHED, job.Enabled(true), job.NextRunAtIsNil())

	return filters
}

// ListJobLabels lists the labels in use, so that one can be chosen: a hold on a mistyped label holds nothing.
func (s *Service) ListJobLabels(ctx context.Context, _ *automationv1.ListJobLabelsRequest) (*automationv1.ListJobLabelsResponse, error) {
	response := &automationv1.ListJobLabelsResponse{}

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectJobLabels), &response.Labels, func(label *automationv1.JobLabel) []any {
		return []any{&label.Key, &label.Value, &label.JobCount}
	})

	return response, s.db.Send(ctx, batch)
}
