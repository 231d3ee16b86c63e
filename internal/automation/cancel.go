package automation

import (
	"context"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CancelRun ends a queued run, and stops the retries of a sent one.
func (s *Service) CancelRun(ctx context.Context, request *automationv1.CancelRunRequest) (*automationv1.CancelRunResponse, error) {
	if err := checkRunInScope(ctx, s.db, request.GetId()); err != nil {
		return nil, err
	}

	stored, err := store.LoadRuns(ctx, s.db, []int64{request.GetId()})
	if err != nil {
		return nil, err
	}

	row := stored[request.GetId()]
	if row == nil {
		return nil, apierror.NotFound("run", request.GetId())
	}

	response := &automationv1.CancelRunResponse{}

	cancel := func(tx *postgres.Tx, runs map[int64]*run.Run, now time.Time) error {
		r := runs[row.ID]
		if r == nil || !r.Open() {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_ENDED, "run %d has already ended", row.ID)
		}

		if err := checkMayCancel(ctx, tx, r); err != nil {
			return err
		}

		before := r.Message()
		stopped := r.Cancel("the run was cancelled", now)

		if response.Run = r.Message(); !stopped {
			return nil
		}

		return audit.Record(ctx, tx, now, "CancelRun",
			audit.Change{Resource: audit.Resource("runs", r.ID), Before: before, After: response.GetRun()})
	}

	return response, s.dispatcher.ChangeRuns(ctx, store.ShardOf(row.DeviceID), []int64{row.ID}, cancel)
}
