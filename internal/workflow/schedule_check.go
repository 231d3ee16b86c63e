package workflow

import (
	"fmt"
	"slices"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

func (s *Service) checkSchedules(current, next *definition.Definition) error {
	for i, source := range next.Source.GetSchedules() {
		if err := checkSchedule(source, current, next, s.now()); err != nil {
			return apierror.Under(fmt.Sprintf("schedules[%d]", i), err)
		}
	}

	return nil
}

// checkSchedule requires an occurrence to come, except of a schedule that the current version has too, and that one to have a key.
func checkSchedule(source *workflowv1.Schedule, current, next *definition.Definition, now time.Time) error {
	input, err := encodeField("input", source.GetInput())
	if err != nil {
		return err
	}

	if err := definition.CheckNew(source, current.Source.GetSchedules()...); err != nil {
		return schedule.APIError(err)
	}

	var upcoming []time.Time

	timing, err := schedule.Parse(definition.Timing(source, now))
	if err == nil {
		upcoming, err = timing.Upcoming(now, 1)
	}

	if err != nil {
		if slices.ContainsFunc(current.Source.GetSchedules(), func(old *workflowv1.Schedule) bool { return definition.SameTiming(old, source) }) {
			return nil
		}

		return schedule.APIError(err)
	}

	if _, err := machine.New(machine.State{Input: input, ScheduledAt: upcoming[0]}, next, false, now); err != nil {
		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_WORKFLOW, "input", "gives no key: %v", err)
	}

	return nil
}
