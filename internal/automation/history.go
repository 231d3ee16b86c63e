package automation

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/ent/predicate"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// GetRun returns a run.
func (s *Service) GetRun(ctx context.Context, request *automationv1.GetRunRequest) (*automationv1.GetRunResponse, error) {
	if err := checkRunInScope(ctx, s.db, request.GetId()); err != nil {
		return nil, err
	}

	runs, err := store.LoadRuns(ctx, s.db, []int64{request.GetId()})
	if err != nil {
		return nil, err
	}

	if len(runs) == 0 {
		return nil, apierror.NotFound("run", request.GetId())
	}

	found := runs[request.GetId()].Message()

	names, err := s.jobNames(ctx, found)
	if err != nil {
		return nil, err
	}

	return &automationv1.GetRunResponse{Run: found, JobName: names[found.GetJobId()]}, explainWaits(ctx, s.db, s.now(), found)
}

// runPlace is a run's place in either order of ListRuns.
type runPlace struct {
	ID          int64     `json:"i"`
	ScheduledAt time.Time `json:"t"`
}

// ListRuns lists runs, newest first: one job's by scheduled_at, and any others in the order that they were created.
// Runs have no index by device, which would slow every burst, so a device's are found through its jobs.
func (s *Service) ListRuns(ctx context.Context, request *automationv1.ListRunsRequest) (*automationv1.ListRunsResponse, error) {
	wanted, err := page.Parse[runPlace](request)
	if err != nil {
		return nil, err
	}

	if err := checkPeriod(request); err != nil {
		return nil, err
	}

	narrowed := request.GetJobId() != 0 || request.GetDeviceId() != ""

	inScope, err := store.RunsInScope(ctx, s.db, scope.From(ctx), narrowed)
	if err != nil {
		return nil, err
	}

	labelled, err := store.RunsWithLabels(ctx, s.db, request.GetLabels(), narrowed)
	if err != nil {
		return nil, err
	}

	rows, err := store.ListRuns(ctx, s.db, wanted.Limit(), append(runQuery(request, wanted.After), inScope, labelled)...)
	if err != nil {
		return nil, err
	}

	runs, next := page.Fill(wanted, rows,
		func(row *run.Run) runPlace { return runPlace{ID: row.ID, ScheduledAt: row.ScheduledAt.UTC()} },
		(*run.Run).Message)

	names, err := s.jobNames(ctx, runs...)
	if err != nil {
		return nil, err
	}

	return &automationv1.ListRunsResponse{Runs: runs, NextPageToken: next, JobNames: names}, explainWaits(ctx, s.db, s.now(), runs...)
}

// runQuery returns the order and the filters of a page.
func runQuery(request *automationv1.ListRunsRequest, after *runPlace) (query []predicate.JobRun) {
	if jobID := request.GetJobId(); jobID != 0 {
		query = append(query, jobrun.JobID(jobID), ent.Desc(jobrun.FieldScheduledAt))

		if after != nil {
			query = append(query, jobrun.ScheduledAtLT(after.ScheduledAt))
		}
	} else {
		query = append(query, ent.Desc(jobrun.FieldID))

		if after != nil {
			query = append(query, jobrun.IDLT(after.ID))
		}
	}

	if deviceID := request.GetDeviceId(); deviceID != "" {
		query = append(query, jobrun.HasJobWith(job.DeviceID(deviceID)))
	}

	if status := run.Statuses.Decode(request.GetStatus()); status != "" {
		query = append(query, jobrun.StatusEQ(jobrun.Status(status)))
	}

	if request.GetFaultsOnly() {
		query = append(query, store.OnlyFaults)
	}

	if request.GetOutcomeUnknownOnly() {
		query = append(query, jobrun.OutcomeUnknown(true))
	}

	if from := request.GetFrom(); from != nil {
		query = append(query, jobrun.ScheduledAtGTE(from.AsTime()))
	}

	if until := request.GetUntil(); until != nil {
		query = append(query, jobrun.ScheduledAtLT(until.AsTime()))
	}

	if commandType := request.GetCommandType(); commandType != "" {
		query = append(query, jobrun.CommandType(commandType))
	}

	if holdID := request.GetHoldId(); holdID != 0 {
		query = append(query, jobrun.HoldID(holdID))
	}

	return query
}

// timedRequest has a period, of which either end may be open.
type timedRequest interface {
	GetFrom() *timestamppb.Timestamp
	GetUntil() *timestamppb.Timestamp
}

func checkPeriod(request timedRequest) error {
	if from, until := request.GetFrom(), request.GetUntil(); from != nil && until != nil && until.AsTime().Before(from.AsTime()) {
		return apierror.Invalid("until", "is before the start of the period, %s", convert.InstantText(from.AsTime()))
	}

	return nil
}

func (s *Service) jobNames(ctx context.Context, runs ...*automationv1.Run) (map[int64]string, error) {
	rows, err := s.db.Job.Query().Where(job.IDIn(list.Map(runs, (*automationv1.Run).GetJobId)...)).Select(job.FieldName).All(ctx)

	names := make(map[int64]string, len(rows))
	for _, row := range rows {
		names[row.ID] = row.Name
	}

	return names, err
}
