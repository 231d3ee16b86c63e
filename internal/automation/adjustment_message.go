package automation

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/store"
)

func decodeAdjustment(message *automationv1.Adjustment, now time.Time) (*ent.Adjustment, error) {
	startsAt, until := convert.Time(message.GetStartsAt(), time.Microsecond), convert.Time(message.GetUntil(), time.Microsecond)

	return &ent.Adjustment{
		Name:      message.GetName(),
		DeviceIds: slices.Compact(slices.Sorted(slices.Values(message.GetDeviceIds()))),
		Labels:    message.GetLabels(),
		Percent:   message.GetPercent(),
		StartsAt:  *cmp.Or(startsAt, &now),
		Until:     until,
		CreatedAt: now,
	}, checkUntil(startsAt, until, until != nil && !until.After(now))
}

func encodeAdjustment(row *ent.Adjustment, now time.Time) *automationv1.Adjustment {
	return &automationv1.Adjustment{
		Id:        row.ID,
		Name:      row.Name,
		DeviceIds: row.DeviceIds,
		Labels:    row.Labels,
		Percent:   row.Percent,
		StartsAt:  timestamppb.New(row.StartsAt),
		Until:     convert.Timestamp(row.Until),
		Active:    store.AdjustmentOf(row).Active(now),
		CreatedAt: timestamppb.New(row.CreatedAt),
	}
}
