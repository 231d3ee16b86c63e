package automation

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent/job"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CreateJob creates a job.
func (s *Service) CreateJob(ctx context.Context, request *automationv1.CreateJobRequest) (*automationv1.CreateJobResponse, error) {
	return createOnce(ctx, s.db, request,
		func(tx *postgres.Tx) (*automationv1.CreateJobResponse, idempotency.Made, error) {
			jobs, made, err := s.createJobs(ctx, tx, creation{
				action:       "CreateJob",
				jobs:         []*automationv1.Job{request.GetJob()},
				field:        func(int) string { return "job" },
				validateOnly: request.GetValidateOnly(),
			})
			if err != nil {
				return nil, made, err
			}

			return &automationv1.CreateJobResponse{Job: jobs[0]}, made, nil
		})
}

// BatchCreateJobs creates all of the jobs or none.
func (s *Service) BatchCreateJobs(
	ctx context.Context, request *automationv1.BatchCreateJobsRequest,
) (*automationv1.BatchCreateJobsResponse, error) {
	return createOnce(ctx, s.db, request,
		func(tx *postgres.Tx) (*automationv1.BatchCreateJobsResponse, idempotency.Made, error) {
			jobs, made, err := s.createJobs(ctx, tx, creation{
				action:       "BatchCreateJobs",
				jobs:         request.GetJobs(),
				field:        func(i int) string { return fmt.Sprintf("jobs[%d]", i) },
				validateOnly: request.GetValidateOnly(),
			})

			return &automationv1.BatchCreateJobsResponse{Jobs: jobs}, made, err
		})
}

// GetJob returns a job.
func (s *Service) GetJob(ctx context.Context, request *automationv1.GetJobRequest) (*automationv1.GetJobResponse, error) {
	if err := checkJobInScope(ctx, s.db, request.GetId()); err != nil {
		return nil, err
	}

	row, err := store.GetJob(ctx, s.db, request.GetId())
	if err != nil {
		return nil, err
	}

	holdIDs, retired, err := s.whyUnsent(ctx, row)

	return &automationv1.GetJobResponse{Job: jobdef.Encode(row), HoldId: holdIDs[row.ID], DeviceRetired: len(retired) > 0}, err
}

// createOnce is idempotency.Tx for new jobs, which wait for an import that is changing their devices.
func createOnce[Response proto.Message](
	ctx context.Context, db *postgres.DB, request idempotency.Request, create func(*postgres.Tx) (Response, idempotency.Made, error),
) (response Response, err error) {
	err = retryWhileImporting(ctx, func() error {
		response, err = idempotency.Tx(ctx, db, request, "", create)

		return err
	})

	return response, err
}

type creation struct {
	action string
	jobs   []*automationv1.Job
	// field names a job's place in the request.
	field        func(index int) string
	validateOnly bool
}

// createJobs writes with no shard locked, since a new job has no runs. So a large batch delays no command.
func (s *Service) createJobs(ctx context.Context, tx *postgres.Tx, wanted creation) ([]*automationv1.Job, idempotency.Made, error) {
	catalog, err := s.catalogs.Lock(ctx, tx)
	if err != nil {
		return nil, idempotency.Made{}, err
	}

	now := s.now()
	rows := make([]*jobdef.Job, len(wanted.jobs))

	for i, message := range wanted.jobs {
		if rows[i], err = jobdef.Decode(message, catalog.Types, now); err != nil {
			return nil, idempotency.Made{}, apierror.Under(wanted.field(i), err)
		}
	}

	if refused, err := checkNewJobsInScope(ctx, tx, rows...); err != nil {
		return nil, idempotency.Made{}, apierror.Under(wanted.field(refused), err)
	}

	if refused, err := startJobs(ctx, tx, rows, wanted.validateOnly, now); err != nil {
		return nil, idempotency.Made{}, apierror.Under(wanted.field(refused), err)
	}

	if wanted.validateOnly {
		return list.Map(rows, jobdef.Encode), idempotency.Made{}, nil
	}

	store.NotifyShards(tx, jobdef.DeviceIDs(rows...))

	jobs, err := addJobs(ctx, tx, wanted.action, rows, now)
	if err == nil {
		err = s.dispatcher.ExtendHolds(ctx, tx, labelledDevices(rows...), now)
	}

	return jobs, idempotency.MadeRows(job.Table, list.Map(jobs, (*automationv1.Job).GetId)...), err
}

// startJobs starts new jobs' schedules at their devices' sites. Unless it is a dry run, it registers the devices and keeps
// them where they are. If that fails for one of the jobs, it returns its index too.
func startJobs(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, dryRun bool, now time.Time) (index int, err error) {
	var (
		sites     map[string]jobdef.Site
		deviceIDs = jobdef.DeviceIDs(list.Filter(jobs, (*jobdef.Job).Inherits)...)
	)

	if dryRun {
		sites, err = store.LoadSites(ctx, tx, deviceIDs)
	} else if index, err = registerDevices(ctx, tx, jobs, now); err == nil {
		sites, err = store.LockSites(ctx, tx, deviceIDs)
	}

	if err != nil {
		return index, err
	}

	for i, job := range jobs {
		job.Inherit(sites[job.DeviceID])

		if err := job.StartSchedule(now); err != nil {
			return i, err
		}
	}

	return 0, nil
}

// registerDevices registers the devices of new jobs. If that fails for one of the jobs, it returns its index too.
func registerDevices(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) (index int, err error) {
	refused, err := store.RegisterDevices(ctx, tx, jobdef.DeviceIDs(jobs...), now)

	for i, job := range jobs {
		if refused[job.DeviceID] != nil {
			return i, refused[job.DeviceID]
		}
	}

	return 0, err
}

// labelledDevices returns the devices that the jobs' labels may bring under a hold.
func labelledDevices(jobs ...*jobdef.Job) []string {
	return jobdef.DeviceIDs(list.Filter(jobs, func(job *jobdef.Job) bool { return len(job.Labels) > 0 })...)
}

// addJobs inserts and audits up to store.BatchSize jobs.
func addJobs(ctx context.Context, tx *postgres.Tx, action string, rows []*jobdef.Job, now time.Time) ([]*automationv1.Job, error) {
	if err := store.InsertJobs(ctx, tx, rows...); err != nil {
		return nil, err
	}

	jobs := list.Map(rows, jobdef.Encode)
	changes := list.Map(jobs, func(created *automationv1.Job) audit.Change {
		return audit.Change{Resource: audit.Resource("jobs", created.GetId()), After: created}
	})

	return jobs, audit.Record(ctx, tx, now, action, changes...)
}

func checkNotOneOff(row *jobdef.Job) error {
	if !row.OneOff {
		return nil
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_ONE_OFF_JOB,
		"job %d carried one command and cannot be changed or triggered; send the device a new command instead", row.ID)
}

// PreviewSchedule returns the times at which a job with that schedule would fire.
func (s *Service) PreviewSchedule(
	ctx context.Context, request *automationv1.PreviewScheduleRequest,
) (*automationv1.PreviewScheduleResponse, error) {
	id := request.GetDeviceId()
	if id == "" {
		return jobdef.Preview(request, s.now())
	}

	if _, err := checkNewJobsInScope(ctx, s.db, &jobdef.Job{DeviceID: id}); err != nil {
		return nil, err
	}

	sites, err := store.LoadSites(ctx, s.db, []string{id})
	if err != nil {
		return nil, err
	}

	return sites[id].Preview(request, s.now())
}
