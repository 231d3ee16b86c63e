package automation

import (
	"cmp"
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/fieldmask"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

var changeableFields = []string{
	"name", "schedule_type", "schedule_expr", "timezone", "valid_from", "valid_to", "command_type", "command_payload",
	"enabled", "priority", "labels", "retry", "retry.delays", "retry.non_retryable_codes", "ack_timeout",
	"max_lateness", "backlog",
}

// UpdateJob changes a job.
func (s *Service) UpdateJob(ctx context.Context, request *automationv1.UpdateJobRequest) (*automationv1.UpdateJobResponse, error) {
	if request.GetJob().GetId() <= 0 {
		return nil, apierror.Invalid("job.id", "is required")
	}

	response := &automationv1.UpdateJobResponse{}

	return response, s.jobTx(ctx, func(tx *postgres.Tx) error {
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
			// The next etag would let this preview overwrite somebody else's change.
			row.Version = old.Version
			response.Job = encodeJob(row)

			return nil
		}

		if err := s.settleRuns(ctx, tx, row, whyDisabled, now); err != nil {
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
	return &automationv1.DeleteJobResponse{}, s.jobTx(ctx, func(tx *postgres.Tx) error {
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

// mergeJob returns the job as the request would leave it.
func mergeJob(old *ent.Job, request *automationv1.UpdateJobRequest, types *catalog, now time.Time) (*ent.Job, error) {
	if err := refuseOneOff(old); err != nil {
		return nil, err
	}

	if deviceID := request.GetJob().GetDeviceId(); deviceID != "" && deviceID != old.DeviceID {
		return nil, apierror.Invalid("job.device_id", "cannot change; create a job for the other device")
	}

	merged := encodeJob(old)
	if err := fieldmask.Merge(merged, request.GetJob(), request.GetUpdateMask(), changeableFields); err != nil {
		return nil, err
	}

	// Such a policy would get the default delays, and so switch on retries that nobody asked for.
	if retry := merged.GetRetry(); len(retry.GetDelays()) == 0 && len(retry.GetNonRetryableCodes()) > 0 {
		return nil, apierror.Invalid("job.retry", "would have non_retryable_codes but no delays; give delays too, or empty the codes")
	}

	row, err := reviseJob(old, merged, types, now)

	return row, apierror.Under("job", err)
}

// reviseJob checks what a job is to become, and returns its next version.
func reviseJob(old *ent.Job, wanted *automationv1.Job, types *catalog, now time.Time) (*ent.Job, error) {
	row, err := checkJob(wanted, types, now)
	if err != nil {
		return nil, err
	}

	row.ID, row.Version, row.CreatedAt, row.LastRunAt = old.ID, old.Version+1, old.CreatedAt, old.LastRunAt

	// Whatever is due by now gets its run first, so the schedule goes on from now. One that has run its course is
	// at fault only if this request wrote it.
	if err := startSchedule(row, now); err != nil && scheduleOf(row) != scheduleOf(old) {
		return nil, err
	}

	return row, nil
}
