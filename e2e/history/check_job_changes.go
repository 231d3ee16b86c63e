package history

import (
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// JobChange is a change that a caller was told had been made. No job has more than one.
type JobChange struct {
	// Call spans all the tries, since the reply to any of them may have been lost.
	Call

	Disables, Deletes bool
	// Duration is that in the new payload, or zero.
	Duration time.Duration
}

func (c JobChange) endsSchedule() bool { return c.Disables || c.Deletes }

// checkJobChanges requires that each occurrence went by what had been acknowledged before it was due.
func checkJobChanges(h *History) []Violation {
	return slices.Concat(staleCommands(h), overtakenJobs(h))
}

func staleCommands(h *History) (found violations) {
	for _, command := range h.Commands {
		change, changed := h.Acknowledged.JobChanges[command.JobID]

		switch {
		case !changed || !command.Due.After(change.Answered) || h.MayBeLost(change.Call):
		case change.endsSchedule():
			found.add(command.Device, command.At, "%s came, of job %d, which had been disabled or deleted", command.Attempt, command.JobID)
		case command.Duration != change.Duration:
			found.add(command.Device, command.At, "%s came with the duration %s, which had been changed to %s", command.Attempt, command.Duration, change.Duration)
		}
	}

	return found
}

// overtakenJobs finds a new job that had to wait for one of a larger priority, which was due at the same instant. It goes by
// when they were sent, since a device that is not listening may miss the first.
func overtakenJobs(h *History) (found violations) {
	byDevice := groupBy(list.Filter(h.Stored.Runs, isScheduled), (*automationv1.Run).GetDeviceId)

	for _, job := range h.Acknowledged.Rivals {
		due := job.GetNextRunAt().AsTime()
		runs := list.Filter(byDevice[job.GetDeviceId()], func(run *automationv1.Run) bool {
			return run.GetScheduledAt().AsTime().Equal(due) && run.GetAttempt() > 0
		})

		slices.SortFunc(runs, func(a, b *automationv1.Run) int {
			sentA, _ := firstSentAt(a)
			sentB, _ := firstSentAt(b)

			return sentA.Compare(sentB)
		})

		place := slices.IndexFunc(runs, func(run *automationv1.Run) bool { return run.GetJobId() == job.GetId() })
		if place > 0 && h.Acknowledged.Calls[job].Answered.Before(due) {
			found.add(job.GetDeviceId(), due, "run %d went before run %d, whose new job ranks first", runs[0].GetId(), runs[place].GetId())
		}
	}

	return found
}

func isScheduled(run *automationv1.Run) bool {
	return run.GetOrigin() == automationv1.TriggerType_TRIGGER_TYPE_SCHEDULED
}

// firstSentAt is that of the oldest attempt that the run keeps.
func firstSentAt(run *automationv1.Run) (at time.Time, sent bool) {
	if attempts := run.GetAttempts(); len(attempts) > 0 {
		return attempts[0].GetSentAt().AsTime(), true
	}

	return time.Time{}, false
}
