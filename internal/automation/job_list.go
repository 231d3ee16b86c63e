package automation

import (
	"context"

	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/predicate"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ListJobs lists jobs, oldest first.
func (s *Service) ListJobs(ctx context.Context, request *automationv1.ListJobsRequest) (*automationv1.ListJobsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	inScope, err := store.JobsInScope(ctx, s.db, scope.From(ctx), request.GetDeviceId() != "")
	if err != nil {
		return nil, err
	}

	rows, err := store.ListJobs(ctx, s.db, wanted.Limit(), append(jobFilters(request), inScope, job.IDGT(wanted.AfterOr(0)))...)
	if err != nil {
		return nil, err
	}

	jobs, next := page.Fill(wanted, rows, func(row *jobdef.Job) int64 { return row.ID }, jobdef.Encode)

	holdIDs, retired, err := s.whyUnsent(ctx, rows[:len(jobs)]...)

	return &automationv1.ListJobsResponse{Jobs: jobs, NextPageToken: next, HoldIds: holdIDs, RetiredDeviceIds: retired}, err
}

func jobFilters(request *automationv1.ListJobsRequest) (filters []predicate.Job) {
	when := func(asked bool, filter ...predicate.Job) {
		if asked {
			filters = append(filters, filter...)
		}
	}

	scheduleType, state := jobdef.ScheduleTypes.Decode(request.GetScheduleType()), request.GetState()

	when(!request.GetIncludeOneOff(), job.OneOff(false))
	when(request.GetDeviceId() != "", job.DeviceID(request.GetDeviceId()))
	when(len(request.GetLabels()) > 0, postgres.Contains(job.FieldLabels, request.GetLabels()))
	when(request.GetCommandType() != "", job.CommandType(request.GetCommandType()))
	when(scheduleType != "", job.ScheduleTypeEQ(job.ScheduleType(scheduleType)))
	when(request.GetName() != "", postgres.ContainsText(job.FieldName, request.GetName()))
	when(state == automationv1.JobState_JOB_STATE_ACTIVE, job.NextRunAtNotNil())
	when(state == automationv1.JobState_JOB_STATE_DISABLED, job.Enabled(false))
	when(state == automationv1.JobState_JOB_STATE_FINISHED, job.Enabled(true), job.NextRunAtIsNil())

	return filters
}

// ListJobLabels lists the labels in use, so that one can be chosen.
func (s *Service) ListJobLabels(ctx context.Context, _ *automationv1.ListJobLabelsRequest) (*automationv1.ListJobLabelsResponse, error) {
	labels, err := store.CountJobLabels(ctx, s.db, scope.From(ctx))

	return &automationv1.ListJobLabelsResponse{Labels: labels}, err
}
