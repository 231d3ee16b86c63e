package run

import (
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// clockSlack is how far the clock of whoever replies may be behind ours.
const clockSlack = time.Minute

// Reply is a result as it comes from a broker, where it need not name its run by id, nor its attempt at all.
type Reply struct {
	// One of Key and RunID is set.
	Key   KeyParts
	RunID int64

	DeviceID string
	// Attempt and ProducedAt are zero if the reply does not tell them.
	Attempt    int32
	ProducedAt time.Time
	Error      *automationv1.CommandError
}

// AttemptOf returns the attempt of the run that the reply belongs to, or zero.
func (reply Reply) AttemptOf(r *Run) int32 {
	if r.DeviceID != reply.DeviceID || r.SentAt == nil {
		return 0
	}

	sent := list.Map(r.Attempts, func(attempt column.Attempt) time.Time { return attempt.SentAt })
	if len(sent) < int(r.Attempt) {
		sent = append(sent, *r.SentAt)
	}

	dated := !reply.ProducedAt.IsZero()
	tooOld := dated && reply.ProducedAt.Before(sent[0].Add(-clockSlack))

	switch {
	// Ids repeat from one database to the next, so a topic may have old replies to another run with this one's.
	case tooOld && (reply.Attempt == 0 || reply.RunID != 0):
		return 0
	case reply.Attempt != 0:
		return reply.Attempt
	case !dated:
		return r.Attempt
	}

	// The envelope tells time in milliseconds.
	attempt := len(sent)
	for attempt > 1 && sent[attempt-1].Truncate(time.Millisecond).After(reply.ProducedAt) {
		attempt--
	}

	return int32(attempt)
}
