package automation

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// GetRun returns a run.
func (s *Service) GetRun(ctx context.Context, request *automationv1.GetRunRequest) (*automationv1.GetRunResponse, error) {
	row, err := s.db.JobRun.Get(ctx, request.GetId())
	if err != nil {
		return nil, postgres.IfNotFound(err, "run", request.GetId())
	}

	found := encodeRun(&run{JobRun: *row})

	names, err := s.jobNames(ctx, found)
	if err != nil {
		return nil, err
	}

	return &automationv1.GetRunResponse{Run: found, JobName: names[row.JobID]}, explainWaits(ctx, s.db, s.now(), found)
}

// runPlace is a run's place in either order of ListRuns.
type runPlace struct {
	ID          int64     `json:"i"`
	ScheduledAt time.Time `json:"t"`
}

// ListRuns lists runs, newest first: one job's by scheduled_at, and any others in the order that they were opened.
// Runs have no index by device, which would slow every burst, so a device's are found through its jobs.
func (s *Service) ListRuns(ctx context.Context, request *automationv1.ListRunsRequest) (*automationv1.ListRunsResponse, error) {
	wanted, err := page.Parse[runPlace](request)
	if err != nil {
		return nil, err
	}

	query := s.db.JobRun.Query().Limit(wanted.Limit())

	if jobID := request.GetJobId(); jobID != 0 {
		query.Where(jobrun.JobID(jobID)).Order(ent.Desc(jobrun.FieldScheduledAt))

		if wanted.After != nil {
			query.Where(jobrun.ScheduledAtLT(wanted.After.ScheduledAt))
		}
	} else {
		query.Order(ent.Desc(jobrun.FieldID))

		if wanted.After != nil {
			query.Where(jobrun.IDLT(wanted.After.ID))
		}
	}

	if deviceID := request.GetDeviceId(); deviceID != "" {
		query.Where(jobrun.HasJobWith(job.DeviceID(deviceID)))
	}

	if status := runStatuses.Decode(request.GetStatus()); status != "" {
		query.Where(jobrun.StatusEQ(status))
	}

	if request.GetFaultsOnly() {
		query.Where(jobrun.StatusEQ(jobrun.StatusFailed), jobrun.ErrorCodeNotIn(intendedEndings...))
	}

	if request.GetOutcomeUnknownOnly() {
		query.Where(jobrun.OutcomeUnknown(true))
	}

	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}

	runs, next := page.Fill(wanted, rows,
		func(row *ent.JobRun) runPlace { return runPlace{ID: row.ID, ScheduledAt: row.ScheduledAt.UTC()} },
		func(row *ent.JobRun) *automationv1.Run { return encodeRun(&run{JobRun: *row}) })

	names, err := s.jobNames(ctx, runs...)
	if err != nil {
		return nil, err
	}

	return &automationv1.ListRunsResponse{Runs: runs, NextPageToken: next, JobNames: names}, explainWaits(ctx, s.db, s.now(), runs...)
}

func (s *Service) jobNames(ctx context.Context, runs ...*automationv1.Run) (map[int64]string, error) {
	rows, err := s.db.Job.Query().Where(job.IDIn(list.Map(runs, (*automationv1.Run).GetJobId)...)).Select(job.FieldName).All(ctx)

	names := make(map[int64]string, len(rows))
	for _, row := range rows {
		names[row.ID] = row.Name
	}

	return names, err
}

// explainWaits says why each queued run waits. The reason is worked out when it is asked for, so that a device's
// whole queue need not be rewritten whenever its lock changes hands.
func explainWaits(ctx context.Context, from sender, now time.Time, runs ...*automationv1.Run) error {
	queued := list.Filter(runs, func(r *automationv1.Run) bool { return r.GetStatus() == automationv1.RunStatus_RUN_STATUS_QUEUED })
	if len(queued) == 0 {
		return nil
	}

	locks := map[string]int64{}

	batch := postgres.IndexedBatch()
	postgres.CollectPairs(batch.Queue(selectDeviceLocks, list.Map(queued, (*automationv1.Run).GetDeviceId)), locks)

	if err := from.Send(ctx, batch); err != nil {
		return err
	}

	for _, r := range queued {
		switch holder := locks[r.GetDeviceId()]; {
		case r.GetNextAttemptAt().AsTime().After(now):
			r.WaitReason = automationv1.WaitReason_WAIT_REASON_RETRY_DELAY
		case holder != 0 && holder != r.GetId():
			r.WaitReason, r.BlockingRunId = automationv1.WaitReason_WAIT_REASON_DEVICE_BUSY, holder
		default:
			r.WaitReason = automationv1.WaitReason_WAIT_REASON_DISPATCH
		}
	}

	return nil
}
