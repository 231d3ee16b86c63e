package automation

import (
	"context"
	"strconv"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// clockSlack is how far the clock of whoever replies may be behind ours.
const clockSlack = time.Minute

// Key is the parts of an idempotency key.
type Key struct {
	JobID       int64
	ScheduledAt time.Time
}

// ParseKey reads an idempotency key, and reports whether Dakik could have written it.
func ParseKey(text string) (Key, bool) {
	job, instant, _ := strings.Cut(text, ":")
	jobID, jobErr := strconv.ParseInt(job, 10, 64)
	scheduledAt, instantErr := time.Parse(time.RFC3339, instant)

	if jobErr != nil || instantErr != nil || jobID <= 0 || run.Key(jobID, scheduledAt) != text {
		return Key{}, false
	}

	return Key{JobID: jobID, ScheduledAt: scheduledAt}, true
}

// Reply is a result as it comes from a broker, where it need not name its run by id, nor its attempt at all.
type Reply struct {
	// One of Key and RunID is set.
	Key   Key
	RunID int64

	DeviceID string
	// Attempt and ProducedAt are zero if the reply does not tell them.
	Attempt    int32
	ProducedAt time.Time
	Error      *automationv1.CommandError
}

// MatchReplies returns for each reply the result that it stands for, or nil if it answers nothing that was sent.
func (s *Service) MatchReplies(ctx context.Context, replies []Reply) ([]*automationv1.Result, error) {
	results := make([]*automationv1.Result, len(replies))

	refs := list.Map(replies, func(reply Reply) store.RunRef {
		return store.RunRef{ID: reply.RunID, JobID: reply.Key.JobID, ScheduledAt: reply.Key.ScheduledAt}
	})

	return results, store.EachRepliedRun(ctx, s.db, refs, func(i int, r *run.Run) {
		if attempt := replies[i].attemptOf(r); attempt > 0 {
			results[i] = &automationv1.Result{RunId: r.ID, Attempt: attempt, Error: replies[i].Error}
		}
	})
}

// attemptOf returns the attempt of the run that the reply belongs to, or zero.
func (reply Reply) attemptOf(r *run.Run) int32 {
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
