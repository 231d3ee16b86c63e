package forecast

import (
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

// leastMargin is what a run must have to spare, since real devices do not answer at once. So a pump may be that long without a valve.
const leastMargin = time.Minute

// misfit reports whether the entry shows that the plan does not fit.
func (e *Entry) misfit() bool {
	return e.Outcome() == automationv1.ForecastOutcome_FORECAST_OUTCOME_LOST || e.cutByJob() || e.tight() || e.ClosedValves > 0
}

func (e *Entry) cutByJob() bool {
	return e.CutBy != nil && e.CutBy.HoldID == 0
}

func (e *Entry) tight() bool {
	return e.Waited.Reason == automationv1.WaitReason_WAIT_REASON_LIMIT && e.StartsAt != nil && e.Deadline != nil && e.Deadline.Sub(*e.StartsAt) < leastMargin
}

// noteClosedValves looks at each pump that has a valve due at about its own planned time.
func noteClosedValves(entries []*Entry, types jobdef.CommandTypes) {
	valves := map[string][]*Entry{}

	for _, e := range entries {
		if types.IsValve(e.CommandType) {
			valves[e.DeviceID] = append(valves[e.DeviceID], e)
		}
	}

	for _, own := range valves {
		slices.SortStableFunc(own, func(a, b *Entry) int { return a.ScheduledAt.Compare(b.ScheduledAt) })
	}

	for _, pump := range entries {
		if pump.StartsAt == nil || pump.EndsAt == nil || types.IsValve(pump.CommandType) {
			continue
		}

		if closed := closedDuring(pump, near(valves[pump.DeviceID], pump), types); closed > leastMargin {
			pump.ClosedValves = closed
		}
	}
}

// near returns those of a device's valves, in order, that fall due from a day before a pump until it ends.
func near(valves []*Entry, pump *Entry) []*Entry {
	dueAt := func(e *Entry, instant time.Time) int { return e.ScheduledAt.Compare(instant) }
	from, _ := slices.BinarySearchFunc(valves, pump.ScheduledAt.Add(-Overrun), dueAt)
	until, _ := slices.BinarySearchFunc(valves, *pump.EndsAt, dueAt)

	return valves[from:max(from, until)]
}

// closedDuring is zero for a pump that was not meant to run with any of the valves.
func closedDuring(pump *Entry, valves []*Entry, types jobdef.CommandTypes) (closed time.Duration) {
	var (
		open     []*Entry
		together bool
	)

	for _, valve := range valves {
		if !types.EndsAfter(valve.CommandType, pump.CommandType) {
			continue
		}

		together = together || pump.ScheduledAt.Before(valve.PlannedEnd(types)) && valve.ScheduledAt.Before(pump.PlannedEnd(types))

		if valve.StartsAt != nil && valve.StartsAt.Before(*pump.EndsAt) {
			open = append(open, valve)
		}
	}

	if !together {
		return 0
	}

	slices.SortFunc(open, func(a, b *Entry) int { return a.StartsAt.Compare(*b.StartsAt) })

	covered := *pump.StartsAt

	for _, valve := range open {
		if closed += max(0, valve.StartsAt.Sub(covered)); valve.EndsAt == nil {
			return closed
		} else if valve.EndsAt.After(covered) {
			covered = *valve.EndsAt
		}
	}

	return closed + max(0, pump.EndsAt.Sub(covered))
}
