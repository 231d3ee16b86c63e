package jobdef

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const defaultPreviewCount = 5

// Preview returns the times at which a new job with that schedule would fire, on a device with no zone and no location.
func Preview(request *automationv1.PreviewScheduleRequest, now time.Time) (*automationv1.PreviewScheduleResponse, error) {
	return Site{}.Preview(request, now)
}

// Preview returns the times at which a new job with that schedule would fire, on a device at this site.
func (s Site) Preview(request *automationv1.PreviewScheduleRequest, now time.Time) (*automationv1.PreviewScheduleResponse, error) {
	after := *cmp.Or(convert.Time(request.GetAfter(), time.Nanosecond), &now)

	job := &Job{
		ScheduleType: ScheduleTypes.Decode(request.GetScheduleType()),
		ScheduleExpr: request.GetScheduleExpr(),
		ValidFrom:    convert.Time(request.GetValidFrom(), time.Second),
		ValidTo:      convert.Time(request.GetValidTo(), time.Second),
		CreatedAt:    after,
	}

	job.setSite(request.GetTimezone(), request.GetLocation())
	job.Inherit(s)

	if err := schedule.CheckNew(job.Schedule()); err != nil {
		return nil, schedule.APIError(err)
	}

	times, err := job.upcoming(after, cmp.Or(int(request.GetCount()), defaultPreviewCount))
	if err != nil {
		return nil, err
	}

	return &automationv1.PreviewScheduleResponse{Times: list.Map(times, timestamppb.New), Timezone: job.Timezone}, nil
}

// Schedule returns the fields that say when the job fires. Two results can be compared with ==.
func (j *Job) Schedule() schedule.Spec {
	unbounded := &time.Time{}

	// In a Spec the zero time is no end at all, so a window that ends then must end just before.
	to := cmp.Or(j.ValidTo, unbounded).UTC()
	if j.ValidTo != nil && to.IsZero() {
		to = to.Add(-time.Second)
	}

	return schedule.Spec{
		Kind:     j.ScheduleType,
		Expr:     j.ScheduleExpr,
		Zone:     j.Timezone,
		Position: j.position(),
		Anchor:   j.CreatedAt.UTC(),
		From:     cmp.Or(j.ValidFrom, unbounded).UTC(),
		To:       to,

		StartZone: j.StartTimezone,
	}
}

// StartSchedule points an enabled job at its first occurrence after now. A schedule that has none is an error.
func (j *Job) StartSchedule(now time.Time) error {
	times, err := j.upcoming(now, 1)

	if j.NextRunAt = nil; err == nil && j.Enabled {
		j.NextRunAt = &times[0]
	}

	if old := j.previous; old != nil && j.Enabled {
		if j.NextRunAt = j.Schedule().Resume(old.Schedule(), old.NextRunAt, old.LastRunAt, now); j.NextRunAt != nil {
			return nil
		}
	}

	return err
}

// Finished reports whether the job would not fire again even if it were enabled.
func (j *Job) Finished(now time.Time) bool {
	if j.NextRunAt != nil {
		return false
	}

	_, err := j.upcoming(now, 1)

	return err != nil
}

func (j *Job) upcoming(after time.Time, count int) ([]time.Time, error) {
	var times []time.Time

	parsed, err := schedule.Parse(j.Schedule())
	if err == nil {
		times, err = parsed.Upcoming(after, count)
	}

	return times, schedule.APIError(err)
}
