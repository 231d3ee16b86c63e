package automation

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/adjustment"
	"github.com/dakik-dev/dakik/ent/predicate"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// maxAdjustments counts those that are not over. Every replica keeps them all in memory.
	maxAdjustments = 1000
	// adjustmentsLock is taken to add or delete one.
	adjustmentsLock = "adjustments"
)

// CreateAdjustment creates an adjustment. Runs that exist keep their durations.
func (s *Service) CreateAdjustment(
	ctx context.Context, request *automationv1.CreateAdjustmentRequest,
) (*automationv1.CreateAdjustmentResponse, error) {
	response, err := idempotency.Tx(ctx, s.db, request, "", func(tx *postgres.Tx) (*automationv1.CreateAdjustmentResponse, idempotency.Made, error) {
		response, err := s.createAdjustment(ctx, tx, request)

		return response, idempotency.MadeRows(adjustment.Table, response.GetAdjustment().GetId()), err
	})
	if !errors.Is(err, errCoversNothing) {
		return response, err
	}

	field, cause, err := s.explainEmpty(ctx, "an adjustment", request.GetAdjustment().GetDeviceIds(), request.GetAdjustment().GetLabels())
	if err != nil {
		return nil, err
	}

	return nil, apierror.Invalid("adjustment."+field, "%s; no adjustment was created", cause)
}

func (s *Service) createAdjustment(
	ctx context.Context, tx *postgres.Tx, request *automationv1.CreateAdjustmentRequest,
) (*automationv1.CreateAdjustmentResponse, error) {
	now := s.now()

	row, err := decodeAdjustment(request.GetAdjustment(), now)
	if err != nil {
		return nil, apierror.Under("adjustment", err)
	}

	covered, err := adjustedDevices(ctx, tx, row, s.doubt(now).Earliest(now))
	if err != nil {
		return nil, err
	}

	if err := checkRoomForAdjustment(ctx, tx, now); err != nil {
		return nil, err
	}

	response := &automationv1.CreateAdjustmentResponse{Adjustment: encodeAdjustment(row, now), CoveredDeviceCount: int32(len(covered))}
	if request.GetValidateOnly() {
		return response, nil
	}

	row, err = tx.Adjustment.Create().SetName(row.Name).SetDeviceIds(row.DeviceIds).SetLabels(row.Labels).SetPercent(row.Percent).
		SetStartsAt(row.StartsAt).SetNillableUntil(row.Until).SetCreatedAt(now).Save(ctx)
	if err != nil {
		return nil, err
	}

	response.Adjustment = encodeAdjustment(row, now)

	return response, audit.Record(ctx, tx, now, "CreateAdjustment",
		audit.Change{Resource: audit.Resource("adjustments", row.ID), After: response.GetAdjustment()})
}

func checkRoomForAdjustment(ctx context.Context, tx *postgres.Tx, now time.Time) error {
	if err := tx.Lock(ctx, adjustmentsLock); err != nil {
		return err
	}

	count, err := tx.Adjustment.Query().Where(adjustmentNotOver(now)).Count(ctx)
	if err == nil && count >= maxAdjustments {
		return apierror.Invalid("adjustment", "there are %d adjustments that are not over, which is the limit; "+
			"delete some, or select devices by a label", count)
	}

	return err
}

// adjustedDevices returns those that a hold on the same devices and labels would touch. It returns errCoversNothing for
// what looks like a typo.
func adjustedDevices(ctx context.Context, tx *postgres.Tx, row *ent.Adjustment, now time.Time) ([]string, error) {
	if len(row.DeviceIds) == 0 {
		return touchedDevices(ctx, tx, &ent.Hold{Labels: row.Labels}, now)
	}

	named, err := touchedDevices(ctx, tx, &ent.Hold{DeviceIds: row.DeviceIds}, now)
	if err != nil || len(row.Labels) == 0 {
		return named, err
	}

	labelled, err := store.TouchedDevices(ctx, tx, &run.Hold{Labels: row.Labels}, now)

	both := list.Filter(named, func(id string) bool {
		_, found := slices.BinarySearch(labelled, id)

		return found
	})
	if err == nil && len(both) == 0 {
		err = apierror.Invalid("adjustment.labels", "none of these devices has all of these labels, on itself and one of its jobs")
	}

	return both, err
}

// ListAdjustments lists adjustments, oldest first.
func (s *Service) ListAdjustments(ctx context.Context, request *automationv1.ListAdjustmentsRequest) (*automationv1.ListAdjustmentsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	now := s.now()

	query := s.db.Adjustment.Query().Where(adjustment.IDGT(wanted.AfterOr(0))).Order(adjustment.ByID()).Limit(wanted.Limit())
	if !request.GetIncludeEnded() {
		query.Where(adjustmentNotOver(now))
	}

	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}

	response := &automationv1.ListAdjustmentsResponse{}
	response.Adjustments, response.NextPageToken = page.Fill(wanted, rows,
		func(row *ent.Adjustment) int64 { return row.ID },
		func(row *ent.Adjustment) *automationv1.Adjustment { return encodeAdjustment(row, now) })

	return response, nil
}

// DeleteAdjustment deletes an adjustment. Runs that exist keep their durations.
func (s *Service) DeleteAdjustment(
	ctx context.Context, request *automationv1.DeleteAdjustmentRequest,
) (*automationv1.DeleteAdjustmentResponse, error) {
	return &automationv1.DeleteAdjustmentResponse{}, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, adjustmentsLock); err != nil {
			return err
		}

		row, err := tx.Adjustment.Get(ctx, request.GetId())
		if err == nil {
			err = tx.Adjustment.DeleteOne(row).Exec(ctx)
		}

		if err != nil {
			return postgres.IfNotFound(err, "adjustment", request.GetId())
		}

		now := s.now()

		return audit.Record(ctx, tx, now, "DeleteAdjustment",
			audit.Change{Resource: audit.Resource("adjustments", row.ID), Before: encodeAdjustment(row, now)})
	})
}

func adjustmentNotOver(now time.Time) predicate.Adjustment {
	return adjustment.Or(adjustment.UntilIsNil(), adjustment.UntilGT(now))
}
