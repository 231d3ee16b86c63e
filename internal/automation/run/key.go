package run

import (
	"strconv"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/api/convert"
)

// Rule 1: one run per key. The key is the job and the instant. A unique index on those two refuses a second run, and
// schedule.CatchUp passes over the occurrences that have one already.

// Key returns a run's idempotency key. A CHECK of the table spells it out too.
func Key(jobID int64, scheduledAt time.Time) string {
	return strconv.FormatInt(jobID, 10) + ":" + convert.InstantText(scheduledAt)
}

// manualInstant moves a manual run off a whole second, where it could take an occurrence's key.
func manualInstant(instant time.Time) time.Time {
	if instant.Nanosecond() == 0 {
		return instant.Add(time.Microsecond)
	}

	return instant
}

// KeyParts is the parts of an idempotency key.
type KeyParts struct {
	JobID       int64
	ScheduledAt time.Time
}

// ParseKey reads an idempotency key, and reports whether Dakik could have written it.
func ParseKey(text string) (KeyParts, bool) {
	job, instant, _ := strings.Cut(text, ":")
	jobID, jobErr := strconv.ParseInt(job, 10, 64)
	scheduledAt, instantErr := time.Parse(time.RFC3339, instant)

	if jobErr != nil || instantErr != nil || jobID <= 0 || Key(jobID, scheduledAt) != text {
		return KeyParts{}, false
	}

	return KeyParts{JobID: jobID, ScheduledAt: scheduledAt}, true
}
