package automation

import (
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

func decodeLimit(message *automationv1.Limit, types jobdef.CommandTypes, now time.Time) (*ent.StartLimit, error) {
	if err := apierror.Validate(message); err != nil {
		return nil, err
	}

	row := &ent.StartLimit{
		Name: message.GetName(), Labels: map[string]string{}, GroupBy: message.GetGroupBy(), PerDevice: message.GetPerDevice(),
		CommandType: message.GetCommandType(), MaxActive: message.GetMaxActive(),
		MinStartGap: message.GetMinStartGap().AsDuration().Truncate(time.Microsecond),
		Version:     1, CreatedAt: now, UpdatedAt: now,
	}
	maps.Copy(row.Labels, message.GetLabels())

	switch {
	case row.PerDevice && row.GroupBy != "":
		return nil, apierror.Invalid("per_device", "cannot go with group_by; to limit each device and each group, create two limits")
	case row.MaxActive == 0 && row.MinStartGap == 0:
		return nil, apierror.Invalid("max_active", "is required, or else min_start_gap; to stop every start, use a hold")
	case row.CommandType != "" && !slices.Contains(types.Starting(), row.CommandType):
		return nil, apierror.Invalid("command_type", "%s starts no activity; a limit can count %s", row.CommandType, strings.Join(types.Starting(), ", "))
	}

	return row, nil
}

func encodeLimit(row *ent.StartLimit) *automationv1.Limit {
	limit := &automationv1.Limit{
		Id: row.ID, Name: row.Name, Labels: row.Labels, GroupBy: row.GroupBy, PerDevice: row.PerDevice, CommandType: row.CommandType,
		MaxActive: row.MaxActive, Etag: convert.Etag(row.Version), CreatedAt: timestamppb.New(row.CreatedAt), UpdatedAt: timestamppb.New(row.UpdatedAt),
	}

	if row.MinStartGap > 0 {
		limit.MinStartGap = durationpb.New(row.MinStartGap)
	}

	return limit
}
