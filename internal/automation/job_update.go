package automation

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/fieldmask"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

var changeableFields = []string{
	"name", "schedule_type", "schedule_expr", "timezone", "valid_from", "valid_to", "command_type", "command_payload",
	"enabled", "priority", "labels", "retry", "retry.delays", "retry.non_retryable_codes", "ack_timeout",
	"max_lateness", "backlog", "location", "window", "window.start", "window.end",
}

// UpdateJob changes a job.
func (s *Service) UpdateJob(ctx context.Context, request *automationv1.UpdateJobRequest) (*automationv1.UpdateJobResponse, error) {
	if request.GetJob().GetId() <= 0 {
		return nil, apierror.Invalid("job.id", "is required")
	}

	response := &automationv1.UpdateJobResponse{}

	return response, s.retryTxWhileImporting(ctx, func(tx *postgres.Tx) error {
		catalog, err := s.catalogs.Lock(ctx, tx)
		if err != nil {
			return err
		}

		old, err := lockJobAt(ctx, tx, request.GetJob().GetId(), cmp.Or(request.GetEtag(), request.GetJob().GetEtag()))
		if err != nil {
			return err
		}

		// Whoever moves the device locks its shard before they read its jobs, so the site needs no lock of its own.
		sites, err := store.LoadSites(ctx, tx, []string{old.DeviceID})
		if err != nil {
			return err
		}

		now := s.now()

		row, err := mergeJob(old, request, sites[old.DeviceID], catalog.Types, now)
		if err != nil {
			return err
		}

		if err := s.checkKeepsHolds(ctx, tx, old, row, now); err != nil {
			return apierror.Under("job", err)
		}

		if request.GetValidateOnly() {
			// The next etag would let this preview overwrite somebody else's change.
			row.Version = old.Version
			response.Job = jobdef.Encode(row)

			return nil
		}

		if err := s.writeJobChange(ctx, tx, old, row, now); err != nil {
			return err
		}

		// Runs that were due may have moved its last_run_at.
		if row, err = store.GetJob(ctx, tx, row.ID); err != nil {
			return err
		}

		response.Job = jobdef.Encode(row)

		return audit.Record(ctx, tx, now, "UpdateJob",
			audit.Change{Resource: audit.Resource("jobs", row.ID), Before: jobdef.Encode(old), After: response.GetJob()})
	})
}

// writeJobChange changes a job whose shard is locked, and its runs and holds with it.
func (s *Service) writeJobChange(ctx context.Context, tx *postgres.Tx, old, row *jobdef.Job, now time.Time) error {
	if err := s.writeJobChanges(ctx, tx, []*jobdef.Job{row}, now); err != nil || maps.Equal(old.Labels, row.Labels) {
		return err
	}

	return s.dispatcher.ExtendHolds(ctx, tx, labelledDevices(row), now)
}

// writeJobChanges changes up to store.BatchSize jobs whose shards are locked, and their runs with them.
func (s *Service) writeJobChanges(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) error {
	if err := s.dispatcher.CreateDueRuns(ctx, tx, jobs, now); err != nil {
		return err
	}

	if err := s.dispatcher.ApplyJobChanges(ctx, tx, jobs, now); err != nil {
		return err
	}

	store.NotifyShards(tx, jobdef.DeviceIDs(jobs...))

	return store.UpdateJobs(ctx, tx, jobs...)
}

// DeleteJob hides a job. Its row stays for as long as its runs do.
func (s *Service) DeleteJob(ctx context.Context, request *automationv1.DeleteJobRequest) (*automationv1.DeleteJobResponse, error) {
	return &automationv1.DeleteJobResponse{}, s.retryTxWhileImporting(ctx, func(tx *postgres.Tx) error {
		old, err := lockJobAt(ctx, tx, request.GetId(), request.GetEtag())
		if err != nil {
			return err
		}

		now := s.now()

		if err := s.dispatcher.CreateDueRuns(ctx, tx, []*jobdef.Job{old}, now); err != nil {
			return err
		}

		if err := s.dispatcher.ApplyJobDeletions(ctx, tx, []*jobdef.Job{old}, now); err != nil {
			return err
		}

		if err := tx.Job.UpdateOneID(old.ID).ClearNextRunAt().SetDeletedAt(now).SetUpdatedAt(now).Exec(ctx); err != nil {
			return err
		}

		return audit.Record(ctx, tx, now, "DeleteJob", audit.Change{Resource: audit.Resource("jobs", old.ID), Before: jobdef.Encode(old)})
	})
}

// mergeJob returns the job as the request would leave it.
func mergeJob(
	old *jobdef.Job, request *automationv1.UpdateJobRequest, device jobdef.Site, types jobdef.CommandTypes, now time.Time,
) (*jobdef.Job, error) {
	if err := checkNotOneOff(old); err != nil {
		return nil, err
	}

	if deviceID := request.GetJob().GetDeviceId(); deviceID != "" && deviceID != old.DeviceID {
		return nil, apierror.Invalid("job.device_id", "cannot change; create a job for the other device")
	}

	merged := jobdef.Encode(old)
	if err := fieldmask.Merge(merged, request.GetJob(), request.GetUpdateMask(), changeableFields); err != nil {
		return nil, err
	}

	// A job that was read and is sent back has timezone_from_device. A zone that comes without it is the caller's choice.
	if paths := request.GetUpdateMask().GetPaths(); slices.Contains(paths, "timezone") || len(paths) == 0 && request.GetJob().GetTimezone() != "" {
		merged.TimezoneFromDevice = request.GetJob().GetTimezoneFromDevice()
	}

	// Such a policy would get the default delays, and so switch on retries that nobody asked for.
	if retry := merged.GetRetry(); len(retry.GetDelays()) == 0 && len(retry.GetNonRetryableCodes()) > 0 {
		return nil, apierror.Invalid("job.retry", "would have non_retryable_codes but no delays; give delays too, or empty the codes")
	}

	row, err := jobdef.Revise(old, merged, device, types, now)

	return row, apierror.Under("job", err)
}

// lockJobAt is lockJobInScope for a caller who may have read the job before.
func lockJobAt(ctx context.Context, tx *postgres.Tx, id int64, etag string) (*jobdef.Job, error) {
	row, err := lockJobInScope(ctx, tx, id)
	if err != nil {
		return nil, err
	}

	return row, apierror.IfStale(etag, convert.Etag(row.Version), "job %d has changed since it was read; read it again", id)
}
