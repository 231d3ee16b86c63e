package notification

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// maxFailuresInARow is how many mails in a row may get no final answer before the rest wait for the next tick.
const maxFailuresInARow = 10

var errSwitchedOff = errors.New("the daily mail is off")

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

	days := map[int64]*ent.Day{}

	for _, row := range rows {
		if row.Status == day.StatusSent || current.hasReached(row.Date, current.NotificationTime) {
			days[row.ID] = row
		}
	}

	if err := s.finalizeDays(ctx, days); err != nil || !current.Enabled {
		return err
	}

	// Whoever has been tried least goes first, so that a few who keep failing cannot starve the rest.
	pending, err := s.db.Recipient.Query().
		Where(recipient.RunIDIn(slices.Collect(maps.Keys(days))...), recipient.StatusEQ(recipient.StatusPending)).
		Order(recipient.ByAttempts(), recipient.ByID()).All(ctx)
	if err != nil || len(pending) == 0 {
		return err
	}

	return errors.Join(s.attributeToNewestDay(ctx, days, s.sendPending(ctx, current, days, pending)), s.finalizeDays(ctx, days))
}

// attributeToNewestDay ties a failure to the newest day that has people pending, so that one mailbox which fails for
// weeks cannot hide the failures of later days.
func (s *Service) attributeToNewestDay(ctx context.Context, days map[int64]*ent.Day, failure error) error {
	if failure == nil {
		return nil
	}

	newest, err := s.db.Day.Query().
		Where(day.IDIn(slices.Collect(maps.Keys(days))...), day.HasRecipientsWith(recipient.StatusEQ(recipient.StatusPending))).
		Order(ent.Desc(day.FieldDate)).First(ctx)
	if err != nil {
		return failure
	}

	return dayFailure{date: newest.Date, cause: failure}
}

// sendPending tries each person once. It fails if anybody is left pending by a failure.
func (s *Service) sendPending(ctx context.Context, current settings, days map[int64]*ent.Day, pending []*ent.Recipient) error {
	session, err := s.newSession()
	if err != nil {
		return err
	}
	defer session.Close()

	var (
		greetings        = map[int64]*render.Greeting{}
		failure          error
		deferred, inARow int
	)

	for _, row := range pending {
		dayRow := days[row.RunID]

		if greetings[dayRow.ID] == nil {
			if greetings[dayRow.ID], err = s.greetingOfDay(ctx, dayRow); err != nil {
				return fmt.Errorf("read the greeting of %s: %w", formatDate(dayRow.Date), err)
			}
		}

		message := s.greetingMessage(current, greetings[dayRow.ID], personOf(row), dayRow.Date)

		receipt, err := s.sendClaimed(ctx, session, &greetingClaim{recipientID: row.ID, dryRun: s.setup.DryRun, message: message})

		switch {
		case errors.Is(err, errSwitchedOff):
			return failure
		case err != nil:
			return err
		case receipt.Outcome == mail.NotSent:
			deferred, inARow = deferred+1, inARow+1
			failure = fmt.Errorf("%d of the mails could not be sent; for recipient %d, %s", deferred, row.ID, receipt.Cause)
		case receipt.Outcome == mail.Unanswered:
			inARow++
		default:
			inARow = 0
		}

		if inARow == maxFailuresInARow {
			return fmt.Errorf("%d mails in a row failed; for recipient %d, %s", inARow, row.ID, receipt.Cause)
		}
	}

	return failure
}

// finalizeDays makes expired claims unknown, excludes the people of dry runs, and sets the status sent on the days that
// have nobody left to mail.
func (s *Service) finalizeDays(ctx context.Context, days map[int64]*ent.Day) error {
	if len(days) == 0 {
		return nil
	}

	ids := slices.Collect(maps.Keys(days))

	return s.db.Tx(ctx, func(tx *postgres.Tx) error {
		now := s.now()

		claimed := recipient.And(recipient.RunIDIn(ids...), recipient.StatusEQ(recipient.StatusSending))

		// A claim from before the clock was put back counts from now.
		err := tx.Recipient.Update().Where(claimed, recipient.AttemptedAtGT(now.Add(schedule.Slack))).
			SetAttemptedAt(now).SetClaimedUntil(now.Add(s.setup.SendTimeout)).Exec(ctx)
		if err != nil {
			return err
		}

		err = tx.Recipient.Update().
			Where(claimed, recipient.ClaimedUntilLTE(clock.Doubt(s.clock, now).Earliest(now))).
			SetStatus(recipient.StatusUnknown).ClearClaimedUntil().SetReply("the replica that was sending it did not report back").
			Exec(ctx)
		if err != nil {
			return err
		}

		if err := s.excludeDryRunDays(ctx, tx, days); err != nil {
			return err
		}

		return tx.Day.Update().
			Where(day.IDIn(ids...), day.StatusEQ(day.StatusApproved), day.PurgedAtIsNil(),
				day.Not(day.HasRecipientsWith(recipient.StatusIn(recipient.StatusPending, recipient.StatusSending)))).
			SetStatus(day.StatusSent).SetSentAt(now).Exec(ctx)
	})
}

func (s *Service) excludeDryRunDays(ctx context.Context, tx *postgres.Tx, days map[int64]*ent.Day) error {
	sendsRealMail := s.setup.Mailer != nil && !s.setup.DryRun

	ids := slices.DeleteFunc(slices.Collect(maps.Keys(days)), func(id int64) bool {
		return !exclusion.ExcludesDay(days[id].DryRun, sendsRealMail)
	})
	if len(ids) == 0 {
		return nil
	}

	_, err := excludePending(ctx, tx, recipient.RunIDIn(ids...), exclusion.DryRun)

	return err
}
