package notification

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/notification/retry"
)

// dueDays are the days whose mails may go, by id.
type dueDays map[int64]*ent.Day

func (d dueDays) ids() []int64 {
	return slices.Collect(maps.Keys(d))
}

func (d dueDays) pending() predicate.Recipient {
	return recipient.And(recipient.RunIDIn(d.ids()...), recipient.StatusEQ(recipient.StatusPending))
}

// deliver is the duty that mails the people of approved days, and then sets their status to sent.
func (s *Service) deliver(ctx context.Context) error {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return err
	}

	// A day that has been sent still takes resends.
	rows, err := s.db.Day.Query().Where(day.StatusIn(day.StatusApproved, day.StatusSent), day.PurgedAtIsNil()).All(ctx)
	if err != nil {
		return err
	}

	days := dueDays{}

	for _, row := range rows {
		if row.Status == day.StatusSent || current.isDue(row) {
			days[row.ID] = row
		}
	}

	if err := s.settleDays(ctx, days); err != nil || !current.Enabled {
		return err
	}

	if waiting, err := s.db.Recipient.Query().Where(days.pending()).Exist(ctx); err != nil || !waiting {
		return err
	}

	failure := s.sendDue(ctx, current, days)
	if err := s.settleDays(ctx, days); err != nil || errors.Is(failure, errSwitchedOff) {
		return err
	}

	if failure == nil {
		failure = s.retryFailure(ctx, days)
	}

	return s.attributeToNewestDay(ctx, days, failure)
}

// sendDue tries each pending person once, except those who are waiting after a failure.
func (s *Service) sendDue(ctx context.Context, current settings, days dueDays) error {
	if err := s.recheckStaff(ctx, current, days); err != nil {
		return err
	}

	pending, err := s.db.Recipient.Query().Where(days.pending()).Order(recipient.ByAttempts(), recipient.ByID()).All(ctx)

	var queue retry.Queue[*ent.Recipient]

	for _, row := range pending {
		switch {
		case row.Failure == "":
			queue.Fresh = append(queue.Fresh, row)
		case strings.HasPrefix(row.Reply, "5"):
			queue.Refused = append(queue.Refused, row)
		default:
			queue.Deferred = append(queue.Deferred, row)
		}
	}

	// An attempt in the future was made before the clock was put back.
	ordered := queue.Order(func(row *ent.Recipient) bool {
		return !s.retryAt(row).After(current.now) || row.AttemptedAt.After(current.now)
	})
	if err != nil || len(ordered) == 0 {
		return err
	}

	return s.newPass(current, days).send(ctx, ordered)
}

// retryAt is nil unless the person is pending because an attempt failed.
func (s *Service) retryAt(row *ent.Recipient) *time.Time {
	if row.Status != recipient.StatusPending || row.Failure == "" {
		return nil
	}

	return new(retry.At(*row.AttemptedAt, row.Attempts, s.tick))
}

// retryFailure keeps the duty failing for as long as anybody waits for another attempt, also in a tick that makes none.
func (s *Service) retryFailure(ctx context.Context, days dueDays) error {
	failed := s.db.Recipient.Query().Where(days.pending(), recipient.FailureNotNil())

	count, err := failed.Clone().Count(ctx)
	if err != nil || count == 0 {
		return err
	}

	last, err := failed.Order(ent.Desc(recipient.FieldAttemptedAt, recipient.FieldID)).First(ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}

	return fmt.Errorf("%d of the mails could not be sent; for recipient %d, %s", count, last.ID, last.Failure)
}

// attributeToNewestDay ties a failure to the newest day that has people pending, so that one mailbox which fails for
// weeks cannot hide the failures of later days.
func (s *Service) attributeToNewestDay(ctx context.Context, days dueDays, failure error) error {
	if failure == nil {
		return nil
	}

	newest, err := s.db.Day.Query().Where(day.HasRecipientsWith(days.pending())).Order(ent.Desc(day.FieldDate)).First(ctx)
	if err != nil {
		return failure
	}

	return dayFailure{date: newest.Date, cause: failure}
}
