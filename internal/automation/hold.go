package automation

import (
	"context"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ListHolds lists holds, newest first.
func (s *Service) ListHolds(ctx context.Context, request *automationv1.ListHoldsRequest) (*automationv1.ListHoldsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	now := s.now()
	query := s.db.Hold.Query().Where(hold.IDLT(wanted.AfterOr(math.MaxInt64))).Order(ent.Desc(hold.FieldID)).Limit(wanted.Limit())

	if !request.GetIncludeEnded() {
		query.Where(store.HoldInForce(now))
	}

	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}

	holds, next := page.Fill(wanted, rows,
		func(row *ent.Hold) int64 { return row.ID },
		func(row *ent.Hold) *automationv1.Hold { return encodeHold(row, now) })

	return &automationv1.ListHoldsResponse{Holds: holds, NextPageToken: next}, nil
}

// ReleaseHold ends a hold.
func (s *Service) ReleaseHold(ctx context.Context, request *automationv1.ReleaseHoldRequest) (*automationv1.ReleaseHoldResponse, error) {
	response := &automationv1.ReleaseHoldResponse{}
	resource := audit.Resource("holds", request.GetId())

	return response, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, resource); err != nil {
			return err
		}

		row, err := tx.Hold.Get(ctx, request.GetId())
		if err != nil {
			return postgres.IfNotFound(err, "hold", request.GetId())
		}

		now := s.now()
		if !holdOf(row).InForce(now) {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_ENDED, "hold %d has already ended", row.ID)
		}

		released, err := tx.Hold.UpdateOne(row).SetReleasedAt(now).Save(ctx)
		if err != nil {
			return err
		}

		response.Hold = encodeHold(released, now)

		return audit.Record(ctx, tx, now, "ReleaseHold",
			audit.Change{Resource: resource, Before: encodeHold(row, now), After: response.GetHold()})
	})
}

// holdOf returns what the rules need of a hold.
func holdOf(row *ent.Hold) *run.Hold {
	return &run.Hold{ID: row.ID, DeviceIDs: row.DeviceIds, Labels: row.Labels, Reason: row.Reason, Until: row.Until, ReleasedAt: row.ReleasedAt}
}

func decodeHold(message *automationv1.Hold, types jobdef.CommandTypes, now time.Time) (row *ent.Hold, err error) {
	row = &ent.Hold{
		DeviceIds:   slices.Compact(slices.Sorted(slices.Values(message.GetDeviceIds()))),
		Labels:      message.GetLabels(),
		Reason:      message.GetReason(),
		CommandType: message.GetCommandType(),
		Until:       convert.Time(message.GetUntil(), time.Microsecond),
		CreatedAt:   now,
	}

	if !holdOf(row).InForce(now) {
		return nil, apierror.Invalid("until", "%s has already passed", row.Until.Format(time.RFC3339))
	}

	if row.CommandType == "" {
		if len(message.GetCommandPayload().GetFields()) > 0 {
			return nil, apierror.Invalid("command_type", "is required with a command_payload")
		}

		return row, nil
	}

	if kind, known := types[row.CommandType]; known && !kind.Safe {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_UNSAFE_COMMAND, "command_type",
			"%s is not safe; a hold can carry only a command such as PUMP_STOP", row.CommandType)
	}

	row.CommandPayload, err = types.Check(row.CommandType, message.GetCommandPayload())

	return row, err
}

func encodeHold(row *ent.Hold, now time.Time) *automationv1.Hold {
	return &automationv1.Hold{
		Id:             row.ID,
		DeviceIds:      row.DeviceIds,
		Labels:         row.Labels,
		All:            len(row.DeviceIds) == 0 && len(row.Labels) == 0,
		Reason:         row.Reason,
		Until:          convert.Timestamp(row.Until),
		CommandType:    row.CommandType,
		CommandPayload: convert.Struct(row.CommandPayload),
		Active:         holdOf(row).InForce(now),
		CreatedAt:      timestamppb.New(row.CreatedAt),
		ReleasedAt:     convert.Timestamp(row.ReleasedAt),
	}
}
