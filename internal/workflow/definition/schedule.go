package definition

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

var scheduleKinds = convert.NewEnum[schedule.Kind, automationv1.ScheduleType]()

// Timing returns when a workflow's schedule fires. An interval or a recurrence rule with no valid_from counts from anchor.
func Timing(source *workflowv1.Schedule, anchor time.Time) schedule.Spec {
	spec := rule(source)
	spec.Anchor = anchor.UTC()

	if location := source.GetLocation(); location != nil && spec.Kind == schedule.Sun {
		spec.Position = schedule.Position{Latitude: location.GetLatitude(), Longitude: location.GetLongitude(), Known: true}
	}

	if source.GetValidFrom() != nil {
		spec.From = source.GetValidFrom().AsTime()
	}

	if source.GetValidTo() != nil {
		spec.To = source.GetValidTo().AsTime()
	}

	return spec
}

func rule(source *workflowv1.Schedule) schedule.Spec {
	return schedule.Spec{Kind: scheduleKinds.Decode(source.GetScheduleType()), Expr: source.GetScheduleExpr(), Zone: source.GetTimezone()}
}

// NextAnchor returns the anchor of a schedule that continues an old one. An interval keeps it for as long as it keeps its
// period. A recurrence rule keeps the date of its start, in any zone, unless a new expression would never fire from that.
func NextAnchor(old, next *workflowv1.Schedule, anchor, now time.Time) time.Time {
	before, after := Timing(old, anchor), Timing(next, anchor)

	if before.Kind == schedule.Interval && after.Kind == schedule.Interval && before.Expr == after.Expr {
		return anchor
	}

	if before.Kind != schedule.RRule || after.Kind != schedule.RRule {
		return now
	}

	// The anchor is moved, since the row has no place for the zone that it was read in.
	if before.Zone != after.Zone {
		moved := schedule.Spec{Kind: schedule.RRule, Zone: after.Zone, StartZone: cmp.Or(before.Zone, "UTC"), Anchor: anchor}
		after.Anchor = moved.Canonical().Anchor
	}

	timing, _ := schedule.Parse(after) // The zero Schedule never fires.
	if _, fires := timing.Next(now); !fires && before.Expr != after.Expr {
		return now
	}

	return after.Anchor
}

// CheckNew refuses an ambiguous expression, unless one of the stored schedules has it.
func CheckNew(source *workflowv1.Schedule, stored ...*workflowv1.Schedule) error {
	return schedule.CheckNew(rule(source), list.Map(stored, rule)...)
}

// SameTiming reports whether two schedules fire at the same times, given the same anchor.
func SameTiming(a, b *workflowv1.Schedule) bool {
	return Timing(a, time.Time{}) == Timing(b, time.Time{})
}

func sameInput(a, b *workflowv1.Schedule) bool {
	return proto.Equal(a.GetInput(), b.GetInput())
}

// PairSchedules finds for each new schedule the old one that it continues, or -1. Schedules have no names, and one that
// was taken for new would overlap with its own last execution, or lose the occurrences that wait.
func PairSchedules(old, next []*workflowv1.Schedule) []int {
	continued := slices.Repeat([]int{-1}, len(next))

	for _, alike := range []func(a, b *workflowv1.Schedule) bool{
		func(a, b *workflowv1.Schedule) bool { return SameTiming(a, b) && sameInput(a, b) },
		sameInput,
		SameTiming,
		func(_, _ *workflowv1.Schedule) bool { return true },
	} {
		for i := range next {
			for j := range old {
				if continued[i] < 0 && !slices.Contains(continued, j) && alike(old[j], next[i]) {
					continued[i] = j
				}
			}
		}
	}

	return continued
}
