package automation

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
)

// compare returns the holds that the calendar adds, and those of earlier imports that it no longer wants. It counts the rest.
// An event whose hold somebody has released is skipped, or every import would undo that.
func (i holdImport) compare(earlier []*ent.Hold, counts *automationv1.ImportHoldsResponse) (added, outdated []*ent.Hold) {
	if counts.SkippedCount = int32(i.periods.Skipped); i.periods.UsedZone {
		counts.Timezone = i.zone
	}

	earlier = list.Filter(earlier, func(row *ent.Hold) bool { return coverTheSame(row, i.template) })

	for _, period := range i.periods.Coming {
		row := *i.template
		row.EventUID, row.StartsAt, row.Until = period.Key, &period.StartsAt, &period.Until
		row.Reason = cmp.Or(row.Reason, period.Summary, untitledEvent)

		found := slices.IndexFunc(earlier, func(other *ent.Hold) bool { return doTheSame(&row, other) })

		switch {
		case found < 0:
			added = append(added, &row)

			continue
		case earlier[found].ReleasedAt != nil:
			counts.SkippedCount++
		default:
			counts.ExistingCount++
		}

		earlier = slices.Delete(earlier, found, found+1)
	}

	return added, list.Filter(earlier, func(row *ent.Hold) bool { return row.ReleasedAt == nil && i.periods.Mentions(row.EventUID) })
}

func coverTheSame(a, b *ent.Hold) bool {
	return slices.Equal(a.DeviceIds, b.DeviceIds) && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Scope, b.Scope)
}

// doTheSame reports whether two imported holds are for one event, at the same times and with the same commands.
func doTheSame(a, b *ent.Hold) bool {
	return a.EventUID == b.EventUID && a.StartsAt.Equal(*b.StartsAt) && a.Until.Equal(*b.Until) &&
		a.Stop == b.Stop && a.CommandType == b.CommandType && a.AckTimeout == b.AckTimeout &&
		(a.CommandType == "" || proto.Equal(convert.Struct(a.CommandPayload), convert.Struct(b.CommandPayload)))
}
