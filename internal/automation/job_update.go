package automation

import (
	"cmp"
	"context"
	"time"

	"buf.build/go/protovalidate"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/jobrun"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/fault"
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

		if err := s.settleRuns(ctx, tx, old, !row.Enabled, "the job was disabled", now); err != nil {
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

		if err := s.settleRuns(ctx, tx, old, true, "the job was deleted", now); err != nil {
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

// settleRuns prepares for a change to a job. It opens the occurrences that are due but that the leader has not come
// to, so that the change drops none silently. If asked, it then cancels the job's scheduled runs.
func (s *Service) settleRuns(ctx context.Context, tx *postgres.Tx, row *ent.Job, cancel bool, why string, now time.Time) error {
	devices, err := loadDevices(ctx, tx, []string{row.DeviceID}, now)
	if err != nil {
		return err
	}

	due := filter(devices[0].due, func(j *dueJob) bool { return j.ID == row.ID })
	runs := filter(devices[0].runs, func(r *run) bool { return r.JobID == row.ID && r.Origin == jobrun.OriginScheduled })

	rules, err := s.loadRules(ctx, tx, oldestDue(due, now))
	if err != nil {
		return err
	}

	for _, job := range due {
		runs = append(runs, job.open(rules.types, now)...)
	}

	for _, r := range runs {
		if !rules.applyHolds(r, now) && cancel {
			r.stop(codeCancelled, why, now)
		}
	}

	return s.saveForLeader(ctx, tx, due, runs, now)
}
