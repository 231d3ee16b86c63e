package automation

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/holdfile"
	"github.com/dakik-dev/dakik/internal/list"
)

// holdChanges is what a calendar means for the holds of earlier imports.
type holdChanges struct {
	// outdated are those whose events have changed, and leftOut those whose events the file lacks.
	added, outdated, leftOut []*ent.Hold
	// retitled has the new name of a hold's event.
	retitled map[int64]string
}

// compare counts the events that change nothing. One whose hold somebody has released is skipped, or every import would undo that.
func (i holdImport) compare(earlier []*ent.Hold, counts *automationv1.ImportHoldsResponse) holdChanges {
	changes := holdChanges{retitled: map[int64]string{}}

	if counts.SkippedCount = int32(i.periods.Skipped); i.periods.UsedZone {
		counts.Timezone = i.zone
	}

	earlier = list.Filter(earlier, func(row *ent.Hold) bool { return coverTheSame(row, i.template) })

	for _, period := range i.periods.Coming {
		row := *i.template
		row.EventUID, row.StartsAt, row.Until = period.Name(), &period.StartsAt, &period.Until
		row.Reason = cmp.Or(row.Reason, period.Summary, untitledEvent)

		found := slices.IndexFunc(earlier, func(other *ent.Hold) bool { return period.Is(periodOf(other)) && sendTheSame(&row, other) })

		switch {
		case found < 0:
			changes.added = append(changes.added, &row)

			continue
		case earlier[found].ReleasedAt != nil:
			counts.SkippedCount++
		default:
			counts.ExistingCount++
		}

		if earlier[found].EventUID != row.EventUID {
			changes.retitled[earlier[found].ID] = row.EventUID
		}

		earlier = slices.Delete(earlier, found, found+1)
	}

	for _, row := range earlier {
		switch {
		case row.ReleasedAt != nil:
		case i.periods.Mentions(periodOf(row)):
			changes.outdated = append(changes.outdated, row)
		default:
			changes.leftOut = append(changes.leftOut, row)
		}
	}

	return changes
}

func periodOf(imported *ent.Hold) holdfile.Period {
	return holdfile.Named(imported.EventUID, *imported.StartsAt, *imported.Until)
}

func coverTheSame(a, b *ent.Hold) bool {
	return slices.Equal(a.DeviceIds, b.DeviceIds) && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Scope, b.Scope)
}

func sendTheSame(a, b *ent.Hold) bool {
	return a.Stop == b.Stop && a.CommandType == b.CommandType && a.AckTimeout == b.AckTimeout &&
		(a.CommandType == "" || proto.Equal(convert.Struct(a.CommandPayload), convert.Struct(b.CommandPayload)))
}
