package automation

import (
	"context"
	"slices"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CancelRun ends a queued run, and stops the retries of a sent one.
func (s *Service) CancelRun(ctx context.Context, request *automationv1.CancelRunRequest) (*automationv1.CancelRunResponse, error) {
	row, err := s.db.JobRun.Get(ctx, request.GetId())
	if err != nil {
		return nil, postgres.IfNotFound(err, "run", request.GetId())
	}

	response := &automationv1.CancelRunResponse{}

	return response, s.changeRuns(ctx, row.Shard, []int64{row.ID}, func(tx *postgres.Tx, runs map[int64]*run, now time.Time) error {
		r := runs[row.ID]
		if r == nil || !r.open() {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_ENDED, "run %d has already ended", row.ID)
		}

		before := encodeRun(r)
		stopped := r.stop(codeCancelled, "the run was cancelled", now)

		if response.Run = encodeRun(r); !stopped {
			return nil
		}

		return audit.Record(ctx, tx, now, "CancelRun",
			audit.Change{Resource: audit.Resource("runs", r.ID), Before: before, After: response.GetRun()})
	})
}

// stopRuns offers each of the runs, whose shards must be locked, to stop, and counts those that it stopped.
func (s *Service) stopRuns(ctx context.Context, tx *postgres.Tx, ids []int64, now time.Time, stop func(*run) bool) (int32, error) {
	var count int32

	for some := range slices.Chunk(slices.Sorted(slices.Values(ids)), batchDevices) {
		runs, err := loadRuns(ctx, tx, some)
		if err != nil {
			return 0, err
		}

		stopped := list.Filter(list.Map(some, func(id int64) *run { return runs[id] }), stop)
		count += int32(len(stopped))

		if err := s.saveForLeader(ctx, tx, nil, stopped, now); err != nil {
			return 0, err
		}
	}

	return count, nil
}
