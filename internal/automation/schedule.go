package automation

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const defaultPreviewCount = 5

// PreviewSchedule returns the times at which a job with that schedule would fire.
func (s *Service) PreviewSchedule(
	_ context.Context, request *automationv1.PreviewScheduleRequest,
) (*automationv1.PreviewScheduleResponse, error) {
	return Preview(request, s.now())
}

// Preview is PreviewSchedule for those who have no database.
func Preview(request *automationv1.PreviewScheduleRequest, now time.Time) (*automationv1.PreviewScheduleResponse, error) {
	after := *cmp.Or(convert.Time(request.GetAfter(), time.Nanosecond), &now)

	times, err := upcoming(&ent.Job{
		ScheduleType: scheduleTypes.Decode(request.GetScheduleType()),
		ScheduleExpr: request.GetScheduleExpr(),
		Timezone:     request.GetTimezone(),
		ValidFrom:    convert.Time(request.GetValidFrom(), time.Second),
		ValidTo:      convert.Time(request.GetValidTo(), time.Second),
		CreatedAt:    after,
	}, after, cmp.Or(int(request.GetCount()), defaultPreviewCount))
	if err != nil {
		return nil, err
	}

	return &automationv1.PreviewScheduleResponse{Times: list.Map(times, timestamppb.New)}, nil
}

func scheduleOf(row *ent.Job) schedule.Spec {
	open := &time.Time{}

	// To the calendar the zero time is no end at all, and so a window that ends then must end just before.
	to := cmp.Or(row.ValidTo, open).UTC()
	if row.ValidTo != nil && to.IsZero() {
		to = to.Add(-time.Second)
	}

	return schedule.Spec{
		Kind:   schedule.Kind(row.ScheduleType),
		Expr:   row.ScheduleExpr,
		Zone:   row.Timezone,
		Anchor: row.CreatedAt.UTC(),
		From:   cmp.Or(row.ValidFrom, open).UTC(),
		To:     to,
	}
}

// upcoming returns the job's next occurrences, and refuses a schedule that has none.
func upcoming(row *ent.Job, after time.Time, count int) ([]time.Time, error) {
	var times []time.Time

	parsed, err := schedule.Parse(scheduleOf(row))
	if err == nil {
		times, err = parsed.Upcoming(after, count)
	}

	return times, schedule.APIError(err)
}

// startSchedule points an enabled job at its first occurrence after now. It refuses a schedule that has none.
func startSchedule(row *ent.Job, now time.Time) error {
	times, err := upcoming(row, now, 1)
	if err == nil && row.Enabled {
		row.NextRunAt = &times[0]
	}

	return err
}
