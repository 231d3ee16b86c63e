package automation

import (
	"context"
	"slices"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// The checks of this file read nothing for a caller with no limit. Make them before any other that depends on what is
// stored, or that one's error would show that the device, the job or the run exists.

// devicesOutOfScope returns those of the devices that a limited caller cannot reach. A new one is among them, since it
// would have no labels.
func devicesOutOfScope(ctx context.Context, from store.Sender, ids []string) ([]string, error) {
	limit := scope.From(ctx)
	if !limit.Limited() {
		return nil, nil
	}

	within, err := store.DevicesLabelled(ctx, from, ids, limit)
	if err != nil {
		return nil, err
	}

	return list.Filter(ids, func(id string) bool { return !within[id] }), nil
}

// checkNewJobsInScope also returns the index of the job that it refuses.
func checkNewJobsInScope(ctx context.Context, from store.Sender, jobs ...*jobdef.Job) (index int, err error) {
	outside, err := devicesOutOfScope(ctx, from, list.Map(jobs, func(job *jobdef.Job) string { return job.DeviceID }))
	if len(outside) == 0 {
		return 0, err
	}

	return slices.IndexFunc(jobs, func(job *jobdef.Job) bool { return job.DeviceID == outside[0] }), unknownDevice(ctx, outside[0])
}

func unknownDevice(ctx context.Context, id string) error {
	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "device_id",
		"there is no device %.40q among those with %s, to which you are limited", id, scope.From(ctx))
}

func checkJobInScope(ctx context.Context, from store.Sender, id int64) error {
	if !scope.From(ctx).Limited() {
		return nil
	}

	row, err := store.GetJob(ctx, from, id)
	if err != nil {
		return err
	}

	outside, err := devicesOutOfScope(ctx, from, []string{row.DeviceID})
	if len(outside) > 0 {
		return apierror.NotFound("job", id)
	}

	return err
}

// lockJobInScope is store.LockJob for a job that the caller can reach.
func lockJobInScope(ctx context.Context, tx *postgres.Tx, id int64) (*jobdef.Job, error) {
	if err := checkJobInScope(ctx, tx, id); err != nil {
		return nil, err
	}

	return store.LockJob(ctx, tx, id)
}

func checkRunInScope(ctx context.Context, from store.Sender, id int64) error {
	limit := scope.From(ctx)
	if !limit.Limited() {
		return nil
	}

	within, err := store.RunsOfDevicesLabelled(ctx, from, []int64{id}, limit)
	if err == nil && !within[id] {
		return apierror.NotFound("run", id)
	}

	return err
}
