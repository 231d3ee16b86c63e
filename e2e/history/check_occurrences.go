package history

import (
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// clockLag is more than a replica's clock can be behind the database's, which is the time of its quickest query.
const clockLag = 250 * time.Millisecond

// checkOccurrences requires that every occurrence has one run or is counted in one MISSED run, and that no run stands
// for anything else. The jobs have intervals, so it needs none of the service's calendar.
func checkOccurrences(h *History) []Violation {
	var found violations

	runs := groupBy(h.Stored.Runs, (*automationv1.Run).GetJobId)

	for _, job := range h.Acknowledged.Jobs {
		if !hasID(h.Stored.Jobs, job.GetId()) && h.lostWrite(job) {
			continue
		}

		period, err := time.ParseDuration(job.GetScheduleExpr())
		if err != nil {
			found.add(job.GetDeviceId(), job.GetCreatedAt().AsTime(), "job %d has no interval: %v", job.GetId(), err)

			continue
		}

		covered := coverage(runs[job.GetId()], period)

		surely, atMost := h.endOfSchedule(job)

		for due := job.GetNextRunAt().AsTime(); !due.After(atMost); due = due.Add(period) {
			if len(covered[due]) > 1 || len(covered[due]) == 0 && !due.After(surely) {
				found.add(job.GetDeviceId(), due, "this occurrence of job %d has the runs %v", job.GetId(), covered[due])
			}

			delete(covered, due)
		}

		for instant, ids := range covered {
			found.add(job.GetDeviceId(), instant, "job %d was not due, and has the runs %v", job.GetId(), ids)
		}
	}

	return found
}

// endOfSchedule returns until when a job must have fired, and until when it may have. They differ if it was disabled or deleted.
func (h *History) endOfSchedule(job *automationv1.Job) (surely, atMost time.Time) {
	end, change := job.GetValidTo().AsTime(), h.Acknowledged.JobChanges[job.GetId()]
	before := func(instant time.Time) time.Time { return slices.MinFunc([]time.Time{instant, end}, time.Time.Compare) }

	switch {
	case !change.endsSchedule():
		return end, end
	case h.MayBeLost(change.Call):
		return before(change.Asked.Add(-clockLag)), end
	default:
		return before(change.Asked.Add(-clockLag)), before(change.Answered)
	}
}

// coverage returns the scheduled runs that stand for each instant.
func coverage(runs []*automationv1.Run, period time.Duration) map[time.Time][]int64 {
	covered := map[time.Time][]int64{}

	for _, run := range runs {
		if !isScheduled(run) {
			continue
		}

		for n := range time.Duration(max(1, run.GetMissedCount())) {
			instant := run.GetScheduledAt().AsTime().Add(n * period)
			covered[instant] = append(covered[instant], run.GetId())
		}
	}

	return covered
}
