package jobfile

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// comparedTimes is how many occurrences two schedules must share to count as one. Whatever they do after those, the
// device would have got its command twice that often.
const comparedTimes = 16

// work is what a job has its device do, and when. Jobs that repeat each other have one in common.
type work struct {
	commandType, subject string
	times                [comparedTimes]int64
}

// worksOf returns the job's work twice: at the times that are coming, and at those that its expression gives in any zone
// and from any start. So neither another spelling of a schedule hides a repeat, nor a forgotten zone, nor that an
// interval counts from the job's creation.
func worksOf(job *jobdef.Job, types jobdef.CommandTypes, now time.Time) (works []work) {
	coming := job.Schedule()
	coming.To = time.Time{}

	written := coming
	written.Zone, written.StartZone, written.From, written.Anchor = "", "", time.Time{}, now

	for _, spec := range []schedule.Spec{coming, written} {
		found := work{commandType: job.CommandType, subject: subjectOf(job, types)}

		times := upcoming(spec, now, comparedTimes)
		for i, instant := range times {
			found.times[i] = instant.Unix()
		}

		if len(times) > 0 && !slices.Contains(works, found) {
			works = append(works, found)
		}
	}

	return works
}

// subjectOf is what an activity switches on, however long for. Of any other command it is the whole payload.
func subjectOf(job *jobdef.Job, types jobdef.CommandTypes) string {
	if kind := types[job.CommandType]; kind != nil && kind.Activity != nil {
		return string(kind.StopPayload(job.CommandPayload))
	}

	return formatPayload(convert.Struct(job.CommandPayload))
}

// meet reports whether two jobs with a work in common would both do it. They would not in different seasons, or as
// intervals that were started apart on purpose.
func meet(one, other *jobdef.Job, now time.Time) bool {
	a, b := one.Schedule(), other.Schedule()
	after := slices.MaxFunc([]time.Time{now, a.From.Add(-time.Second), b.From.Add(-time.Second)}, time.Time.Compare)

	together := func() bool {
		first := upcoming(a, after, 1)

		return len(first) > 0 && slices.EqualFunc(first, upcoming(b, after, 1), time.Time.Equal)
	}

	if together() {
		return true
	}

	b.Zone, a.Anchor = a.Zone, cmp.Or(a.From, b.From, a.Anchor)
	b.Anchor, a.StartZone, b.StartZone = a.Anchor, "", ""

	return together()
}

// repeats reports whether two jobs of a device would send it the same command on the same schedule.
func repeats(one, other *jobdef.Job, types jobdef.CommandTypes, now time.Time) bool {
	works := worksOf(one, types, now)

	return slices.ContainsFunc(worksOf(other, types, now), func(found work) bool { return slices.Contains(works, found) }) && meet(one, other, now)
}

// upcoming is empty for a schedule that is over, or cannot be read.
func upcoming(spec schedule.Spec, after time.Time, count int) []time.Time {
	parsed, err := schedule.Parse(spec)
	if err != nil {
		return nil
	}

	times, _ := parsed.Upcoming(after, count)

	return times
}
