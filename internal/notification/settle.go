package notification

import (
	"cmp"
	"context"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// settleDays ends whatever needs no mail to end it: expired claims, people who are no longer to be mailed, and the days
// that have nobody left.
func (s *Service) settleDays(ctx context.Context, days dueDays) error {
	err := s.db.Tx(ctx, func(tx *postgres.Tx) error {
		// Blocking and importing exclude at once, but miss whoever was being prepared or mailed at that moment. These two
		// may take DecisionLock, and so come before any row is locked.
		if err := excludeBlocked(ctx, tx); err != nil {
			return err
		}

		if _, err := s.excludeLeavers(ctx, tx); err != nil {
			return err
		}

		if err := s.expireClaims(ctx, tx, days); err != nil {
			return err
		}

		return s.excludeDryRunDays(ctx, tx, days)
	})
	if err != nil {
		return err
	}

	return s.finishDays(ctx, days)
}

func (s *Service) expireClaims(ctx context.Context, tx *postgres.Tx, days dueDays) error {
	now := s.now()
	claimed := recipient.And(recipient.RunIDIn(days.ids()...), recipient.StatusEQ(recipient.StatusSending))

	// A claim from before the clock was put back counts from now.
	err := tx.Recipient.Update().Where(claimed, recipient.AttemptedAtGT(now.Add(schedule.Slack))).
		SetAttemptedAt(now).SetClaimedUntil(now.Add(s.setup.SendTimeout)).Exec(ctx)
	if err != nil {
		return err
	}

	_, err = abandonClaims(ctx, tx, recipient.And(claimed, recipient.ClaimedUntilLTE(clock.Doubt(s.clock, now).Earliest(now))),
		"the replica that was sending it did not report back")

	return err
}

// abandonClaims makes those of the chosen who are being mailed unknown, and counts them.
func abandonClaims(ctx context.Context, tx *postgres.Tx, chosen predicate.Recipient, why string) (int, error) {
	claimed := recipient.And(chosen, recipient.StatusEQ(recipient.StatusSending))

	if err := tx.Recipient.Update().Where(claimed, recipient.Erased(false)).SetReply(why).Exec(ctx); err != nil {
		return 0, err
	}

	return tx.Recipient.Update().Where(claimed).SetStatus(recipient.StatusUnknown).ClearClaimedUntil().SetLastChance(false).Save(ctx)
}

func (s *Service) excludeDryRunDays(ctx context.Context, tx *postgres.Tx, days dueDays) error {
	ids := slices.DeleteFunc(days.ids(), func(id int64) bool { return !exclusion.ExcludesDay(days[id].DryRun, s.setup.sendsRealMail()) })
	if len(ids) == 0 {
		return nil
	}

	_, err := excludePending(ctx, tx, recipient.RunIDIn(ids...), exclusion.DryRun)

	return err
}

// finishDays sets the status sent on the days that have nobody left to mail, and tells the approvers of those on which
// some mails did not arrive.
func (s *Service) finishDays(ctx context.Context, days dueDays) error {
	finished := day.And(day.IDIn(days.ids()...), day.StatusEQ(day.StatusApproved), day.PurgedAtIsNil(),
		day.Not(day.HasRecipientsWith(recipient.StatusIn(recipient.StatusPending, recipient.StatusSending))))

	if exists, err := s.db.Day.Query().Where(finished).Exist(ctx); err != nil || !exists {
		return err
	}

	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		rows, err := tx.Day.Query().Where(finished).Order(day.ByDate()).All(ctx)

		for _, row := range rows {
			err = cmp.Or(err, finishDay(ctx, tx, current, row))
		}

		return err
	})
}

func finishDay(ctx context.Context, tx *postgres.Tx, current settings, row *ent.Day) error {
	if err := tx.Day.UpdateOneID(row.ID).SetStatus(day.StatusSent).SetSentAt(current.now).Exec(ctx); err != nil {
		return err
	}

	counted, err := countRecipients(ctx, tx.Client, row)
	of := counted[row.ID].of

	if err != nil || of(recipient.StatusRejected)+of(recipient.StatusUnknown) == 0 {
		return err
	}

	return queueNotices(ctx, tx, column.News{PartlySent: &column.PartlySent{
		Date: row.Date, Sent: of(recipient.StatusSent), Rejected: of(recipient.StatusRejected), Unknown: of(recipient.StatusUnknown),
	}}, current.now)
}
