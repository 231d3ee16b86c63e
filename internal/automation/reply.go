package automation

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// clockSlack is how far the clock of whoever replies may be behind ours.
const clockSlack = time.Minute

// Key is what an idempotency key spells.
type Key struct {
	JobID       int64
	ScheduledAt time.Time
}

// ParseKey reads an idempotency key, and reports whether Dakik could have written it.
func ParseKey(text string) (Key, bool) {
	job, instant, _ := strings.Cut(text, ":")
	jobID, jobErr := strconv.ParseInt(job, 10, 64)
	scheduledAt, instantErr := time.Parse(time.RFC3339, instant)

	if jobErr != nil || instantErr != nil || jobID <= 0 || runKey(jobID, scheduledAt) != text {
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

	match := func(rows pgx.Rows) error {
		var (
			place int
			r     run
		)

		_, err := pgx.ForEachRow(rows, []any{&place, &r.ID, &r.DeviceID, &r.Attempt, &r.Attempts, &r.SentAt}, func() error {
			reply := replies[place-1]
			if attempt := r.attemptAnswered(reply); attempt > 0 {
				results[place-1] = &automationv1.Result{RunId: r.ID, Attempt: attempt, Error: reply.Error}
			}

			r.Attempts = nil

			return nil
		})

		return err
	}

	batch := postgres.IndexedBatch()

	if slices.ContainsFunc(replies, func(reply Reply) bool { return reply.RunID == 0 }) {
		batch.Queue(selectRepliedRunsByKey,
			list.Map(replies, func(reply Reply) int64 { return reply.Key.JobID }),
			list.Map(replies, func(reply Reply) time.Time { return reply.Key.ScheduledAt })).Query(match)
	}

	if slices.ContainsFunc(replies, func(reply Reply) bool { return reply.RunID != 0 }) {
		batch.Queue(selectRepliedRunsByID, list.Map(replies, func(reply Reply) int64 { return reply.RunID })).Query(match)
	}

	return results, s.db.Send(ctx, batch)
}

// attemptAnswered returns the attempt of the run that the reply belongs to, or zero.
func (r *run) attemptAnswered(reply Reply) int32 {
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
	// Ids repeat from one database to the next, so a topic may hold old replies to another run with this one's.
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
