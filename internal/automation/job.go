package automation

import (
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/job"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CreateJob creates a job.
func (s *Service) CreateJob(ctx context.Context, request *automationv1.CreateJobRequest) (*automationv1.CreateJobResponse, error) {
	return idempotency.Tx(ctx, s.db, request, "",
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
	return idempotency.Tx(ctx, s.db, request, "",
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
	row, err := findJob(ctx, s.db.Client, request.GetId())
	if err != nil {
		return nil, err
	}

	return &automationv1.GetJobResponse{Job: encodeJob(row)}, nil
}

type creation struct {
	action string
	jobs   []*automationv1.Job
	// field names a job's place in the request.
	field        func(index int) string
	validateOnly bool
}

// createJobs takes no shard's lock, since a new job has no runs. So a large batch delays no command.
func (s *Service) createJobs(ctx context.Context, tx *postgres.Tx, wanted creation) ([]*automationv1.Job, idempotency.Made, error) {
	types, err := s.lockCatalog(ctx, tx)
	if err != nil {
		return nil, idempotency.Made{}, err
	}

	now := s.now()
	rows := make([]*ent.Job, len(wanted.jobs))

	for i, message := range wanted.jobs {

		if rows[i], err = decodeJob(message, types, now); err == nil {
			err = startSchedule(rows[i], now)
		}

		if err != nil {
			return nil, idempotency.Made{}, apierror.Under(wanted.field(i), err)
		}
	}

	if wanted.validateOnly {
		return list.Map(rows, encodeJob), idempotency.Made{}, nil
	}

	wakeShards(tx, rows)

	jobs, err := addJobs(ctx, tx, wanted.action, rows, now)

	return jobs, idempotency.MadeRows(job.Table, list.Map(jobs, (*automationv1.Job).GetId)...), err
}

// addJobs inserts and audits up to batchDevices jobs.
func addJobs(ctx context.Context, tx *postgres.Tx, action string, rows []*ent.Job, now time.Time) ([]*automationv1.Job, error) {
	if err := insertJobs(ctx, tx, rows...); err != nil {
		return nil, err
	}

	jobs := list.Map(rows, encodeJob)
	changes := list.Map(jobs, func(created *automationv1.Job) audit.Change {
		return audit.Change{Resource: audit.Resource("jobs", created.GetId()), After: created}
	})

	return jobs, audit.Record(ctx, tx, now, action, changes...)
}

// wakeShards has the leader look at the jobs' schedules once the transaction has committed.
func wakeShards(tx *postgres.Tx, rows []*ent.Job) {
	for _, shard := range shardsOf(rows) {
		tx.Notify(Topic(shard))
	}
}

// insertJobs gives the rows their ids. It takes up to batchDevices of them.
func insertJobs(ctx context.Context, tx *postgres.Tx, rows ...*ent.Job) error {
	inserted, err := tx.Job.MapCreateBulk(rows, func(create *ent.JobCreate, i int) {
		row := rows[i]

		create.SetDeviceID(row.DeviceID).SetShard(row.Shard).SetOneOff(row.OneOff).SetCreatedAt(row.CreatedAt)
		setJob(create.Mutation(), row)
	}).Save(ctx)

	for i, row := range inserted {
		rows[i].ID = row.ID
	}

	return err
}

// setJob sets the columns that a caller can change.
func setJob(mutation *ent.JobMutation, row *ent.Job) {
	mutation.SetName(row.Name)
	mutation.SetScheduleType(row.ScheduleType)
	mutation.SetScheduleExpr(row.ScheduleExpr)
	mutation.SetTimezone(row.Timezone)
	mutation.SetCommandType(row.CommandType)
	mutation.SetCommandPayload(row.CommandPayload)
	mutation.SetEnabled(row.Enabled)
	mutation.SetPriority(row.Priority)
	mutation.SetLabels(row.Labels)
	mutation.SetRetry(row.Retry)
	mutation.SetAckTimeout(row.AckTimeout)
	mutation.SetBacklog(row.Backlog)
	mutation.SetVersion(row.Version)
	mutation.SetUpdatedAt(row.UpdatedAt)

	setOrClear(row.MaxLateness, mutation.SetMaxLateness, mutation.ClearMaxLateness)
	setOrClear(row.ValidFrom, mutation.SetValidFrom, mutation.ClearValidFrom)
	setOrClear(row.ValidTo, mutation.SetValidTo, mutation.ClearValidTo)
	setOrClear(row.NextRunAt, mutation.SetNextRunAt, mutation.ClearNextRunAt)
}

func setOrClear[Value any](value *Value, set func(Value), unset func()) {
	if value != nil {
		set(*value)
	} else {
		unset()
	}
}

func findJob(ctx context.Context, client *ent.Client, id int64) (*ent.Job, error) {
	row, err := client.Job.Query().Where(job.ID(id), job.DeletedAtIsNil()).Only(ctx)

	return row, postgres.IfNotFound(err, "job", id)
}

func refuseOneOff(row *ent.Job) error {
	if !row.OneOff {
		return nil
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_ONE_OFF_JOB,
		"job %d carried one command and cannot be changed or triggered; send another with SendCommand", row.ID)
}
