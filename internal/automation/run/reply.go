package run

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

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

	// Address is where it comes from.
	Address string
	// Attempt and ProducedAt are zero if the reply does not tell them.
	Attempt    int32
	ProducedAt time.Time
	Error      *automationv1.CommandError
	Output     *structpb.Struct
}

// AttemptOf returns the attempt of the run that the reply belongs to, or zero.
func (reply Reply) AttemptOf(r *Run) int32 {
	if r.Address != reply.Address || r.SentAt == nil {
		return 0
	}

	skipped := r.SkippedAttempts()

	sent := list.Map(r.Attempts, func(attempt column.Attempt) time.Time { return attempt.SentAt })
	if int(skipped)+len(sent) < int(r.Attempt) {
		sent = append(sent, *r.SentAt)
	}

	// The attempts that are no longer on record count as the last of them, sent when the run was due.
	if skipped > 0 {
		sent = slices.Insert(sent, 0, r.ScheduledAt)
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
	attempt := r.Attempt
	for i := len(sent) - 1; i > 0 && sent[i].Truncate(time.Millisecond).After(reply.ProducedAt); i-- {
		attempt--
	}

	return attempt
}
