package run

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Rule 7: stale commands expire. No attempt is sent after scheduled_at plus max_lateness.

// sendBy returns when a run of the job expires, or nil for never. A job without a limit of its own has its type's.
func sendBy(job *jobdef.Job, kind *command.Type, scheduledAt time.Time) *time.Time {
	return schedule.Deadline(scheduledAt, *cmp.Or(job.MaxLateness, &kind.MaxLateness))
}

// expire ends a waiting run whose time is up. An attempt in flight is left to its result.
func (r *Run) expire(now time.Time) {
	if r.Waiting() && r.SendBy != nil && !now.Before(*r.SendBy) {
		r.fail(CodeExpired, fmt.Sprintf("it could not be sent within %s of its time", r.SendBy.Sub(r.ScheduledAt)), now)
	}
}

// expiresAt is when a receiver must drop the attempt in flight.
func (r *Run) expiresAt() time.Time {
	return *earliest(new(r.AckDeadline()), r.SendBy)
}
