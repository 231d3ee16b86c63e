package automation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/attempt"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
)

// holdOf returns what the rules need of a hold.
func holdOf(row *ent.Hold) *run.Hold {
	return &run.Hold{
		ID: row.ID, DeviceIDs: row.DeviceIds, Labels: row.Labels, Scope: row.Scope, Reason: row.Reason, Until: row.Until, ReleasedAt: row.ReleasedAt,
		Stop: row.Stop, CommandType: row.CommandType, CommandPayload: row.CommandPayload, AckTimeout: row.AckTimeout, CreatedAt: row.CreatedAt,
		StartsAt: row.StartsAt,
	}
}

// decodeHold returns the hold as the caller's.
func (s *Service) decodeHold(ctx context.Context, message *automationv1.Hold, types jobdef.CommandTypes, now time.Time) (row *ent.Hold, err error) {
	actor, _ := audit.ActorOf(ctx)

	row = &ent.Hold{
		DeviceIds:   slices.Compact(slices.Sorted(slices.Values(message.GetDeviceIds()))),
		Labels:      message.GetLabels(),
		Reason:      message.GetReason(),
		CommandType: message.GetCommandType(),
		StartsAt:    convert.Time(message.GetStartsAt(), time.Microsecond),
		Until:       convert.Time(message.GetUntil(), time.Microsecond),
		Stop:        message.GetStop(),
		AckTimeout:  cmp.Or(message.GetAckTimeout().AsDuration(), attempt.DefaultAckTimeout),
		AllowEmpty:  message.GetAllowEmpty(),
		ActorID:     actor.ID,
		Actor:       actor.Name,
		Scope:       scope.From(ctx),
		CreatedAt:   now,
	}

	if err := checkUntil(row.StartsAt, row.Until, s.ended(row, now)); err != nil {
		return nil, err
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

// checkUntil refuses a hold or an adjustment that would never apply.
func checkUntil(startsAt, until *time.Time, over bool) error {
	switch {
	case startsAt != nil && until != nil && !until.After(*startsAt):
		return apierror.Invalid("until", "%s is not after the start, %s", until.Format(time.RFC3339), startsAt.Format(time.RFC3339))
	case over:
		return apierror.Invalid("until", "%s has already passed", until.Format(time.RFC3339))
	default:
		return nil
	}
}

func (s *Service) encodeHold(row *ent.Hold, now time.Time) *automationv1.Hold {
	h := holdOf(row).Despite(s.doubt(now))

	return &automationv1.Hold{
		Id:             row.ID,
		DeviceIds:      row.DeviceIds,
		Labels:         row.Labels,
		All:            len(row.DeviceIds) == 0 && len(row.Labels) == 0,
		Reason:         row.Reason,
		StartsAt:       convert.Timestamp(row.StartsAt),
		Until:          convert.Timestamp(row.Until),
		CommandType:    row.CommandType,
		CommandPayload: convert.Struct(row.CommandPayload),
		Stop:           row.Stop,
		AckTimeout:     durationpb.New(row.AckTimeout),
		AllowEmpty:     row.AllowEmpty,
		CreatedBy:      row.Actor,
		CreatedById:    row.ActorID,
		DeviceLabels:   row.Scope,
		Active:         h.InForce(now),
		Upcoming:       h.Upcoming(now),
		CreatedAt:      timestamppb.New(row.CreatedAt),
		ReleasedAt:     convert.Timestamp(row.ReleasedAt),
	}
}
