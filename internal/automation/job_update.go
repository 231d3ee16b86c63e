package automation

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"buf.build/go/protovalidate"
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/jobrun"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/fault"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/wire"
)

var changeableFields = []string{
	"name", "schedule_type", "schedule_expr", "timezone", "valid_from", "valid_to", "command_type", "command_payload",
	"enabled", "priority", "labels", "retry", "retry.delays", "retry.non_retryable_codes", "ack_timeout",
	"max_lateness", "backlog",
}

// UpdateJob changes a job.
func (s *Service) UpdateJob(ctx context.Context, request *automationv1.UpdateJobRequest) (*automationv1.UpdateJobResponse, error) {
	if request.GetJob().GetId() <= 0 {
		return nil, fault.Invalid("job.id", "is required")
	}

	response := &automationv1.UpdateJobResponse{}

	return response, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		types, err := s.lockCatalog(ctx, tx)
		if err != nil {
			return err
		}

		old, err := lockJobAt(ctx, tx, request.GetJob().GetId(), cmp.Or(request.GetEtag(), request.GetJob().GetEtag()))
		if err != nil {
			return err
		}

		now := s.now()

		row, err := mergeJob(old, request, types, now)
		if err != nil {
			return err
		}

		if request.GetValidateOnly() {
			response.Job = encodeJob(row)

			return nil
		}

		if err := s.settleRuns(ctx, tx, row, "the job was disabled", now); err != nil {
			return err
		}

		update := tx.Job.UpdateOneID(row.ID)
		setJob(update.Mutation(), row)

		if row, err = update.Save(ctx); err != nil {
			return err
		}

		response.Job = encodeJob(row)
		tx.Notify(Topic(row.Shard))

		return audit.Record(ctx, tx, now, "UpdateJob",
			audit.Change{Resource: audit.Resource("jobs", row.ID), Before: encodeJob(old), After: response.GetJob()})
	})
}

// DeleteJob hides a job. Its row stays for as long as its runs do.
func (s *Service) DeleteJob(ctx context.Context, request *automationv1.DeleteJobRequest) (*automationv1.DeleteJobResponse, error) {
	return &automationv1.DeleteJobResponse{}, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		old, err := lockJobAt(ctx, tx, request.GetId(), request.GetEtag())
		if err != nil {
			return err
		}

		now := s.now()

		gone := *old
		gone.Enabled = false

		if err := s.settleRuns(ctx, tx, &gone, "the job was deleted", now); err != nil {
			return err
		}

		if err := tx.Job.UpdateOneID(old.ID).ClearNextRunAt().SetDeletedAt(now).SetUpdatedAt(now).Exec(ctx); err != nil {
			return err
		}

		return audit.Record(ctx, tx, now, "DeleteJob", audit.Change{Resource: audit.Resource("jobs", old.ID), Before: encodeJob(old)})
	})
}

// lockJobAt is lockJob for a caller who may have read the job before.
func lockJobAt(ctx context.Context, tx *postgres.Tx, id int64, etag string) (*ent.Job, error) {
	row, err := lockJob(ctx, tx, id)
	if err == nil && etag != "" && etag != etagOf(row) {
		return nil, fault.Field(apiv1.ErrorReason_ERROR_REASON_STALE_ETAG, "etag",
			"job %d has changed since it was read; read it again", id)
	}

	return row, err
}

// mergeJob returns the job as the request would leave it.
func mergeJob(old *ent.Job, request *automationv1.UpdateJobRequest, types *catalog, now time.Time) (*ent.Job, error) {
	if err := refuseOneOff(old); err != nil {
		return nil, err
	}

	if deviceID := request.GetJob().GetDeviceId(); deviceID != "" && deviceID != old.DeviceID {
		return nil, fault.Invalid("job.device_id", "cannot change; create a job for the other device")
	}

	merged := encodeJob(old)
	if err := wire.Merge(merged, request.GetJob(), request.GetUpdateMask(), changeableFields); err != nil {
		return nil, err
	}

	if err := protovalidate.Validate(merged); err != nil {
		return nil, fault.Under("job", fault.FromValidation(apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD, err))
	}

	row, err := decodeJob(merged, types, now)
	if err != nil {
		return nil, fault.Under("job", err)
	}

	row.ID, row.Version, row.CreatedAt, row.LastRunAt = old.ID, old.Version+1, old.CreatedAt, old.LastRunAt

	// Whatever is due by now gets its run first, so the schedule goes on from now. One that has run its course is
	// at fault only if this request wrote it.
	if err := startSchedule(row, now); err != nil && scheduleOf(row) != scheduleOf(old) {
		return nil, fault.Under("job", err)
	}

	return row, nil
}

// settleRuns comes before a job is changed into row. It opens the occurrences that are due but that the leader has
// not come to, so that the change drops none silently. Then it stops the runs that the new labels put on hold and,
// if the job is to be disabled, the scheduled ones.
func (s *Service) settleRuns(ctx context.Context, tx *postgres.Tx, row *ent.Job, whyDisabled string, now time.Time) error {
	v, err := s.beginVisit(ctx, tx, []string{row.DeviceID}, nil, now)
	if err != nil {
		return err
	}

	v.devices[0].due = list.Filter(v.devices[0].due, func(j *dueJob) bool { return j.ID == row.ID })

	if err := v.openDue(ctx); err != nil {
		return err
	}

	jobs, runs := v.touched()
	if err := s.saveForLeader(ctx, tx, jobs, runs, now); err != nil {
		return err
	}

	jobOfRun := map[int64]int64{}

	batch := &pgx.Batch{}
	collectPairs(batch.Queue(selectOpenRunsOfDevices, []string{row.DeviceID}), jobOfRun)

	if err := tx.Send(ctx, batch); err != nil {
		return err
	}

	ids := list.Filter(slices.Collect(maps.Keys(jobOfRun)), func(id int64) bool { return jobOfRun[id] == row.ID })

	_, err = s.stopRuns(ctx, tx, ids, now, func(r *run) bool {
		return v.rules.applyHolds(r, row.Labels, now) ||
			!row.Enabled && r.Origin == jobrun.OriginScheduled && r.stop(codeCancelled, whyDisabled, now)
	})

	return err
}
