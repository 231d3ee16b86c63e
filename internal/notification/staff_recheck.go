package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/notification/volume"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// recheckStaff asks the staff service again about each day that was prepared ahead, before its first mail, and excludes
// whoever it no longer lists. Unlike a roster, the service cannot tell Dakik when somebody has left.
func (s *Service) recheckStaff(ctx context.Context, current settings, days dueDays) error {
	if s.setup.Staff == nil {
		return nil
	}

	// It is asked only once, so whoever an approver then puts back stays.
	untried, err := s.db.Day.Query().Where(day.Rechecked(false)).
		Where(day.HasRecipientsWith(days.pending()), day.Not(day.HasRecipientsWith(recipient.AttemptsGT(0)))).All(ctx)

	for _, row := range untried {
		if err == nil && current.dateOf(row.CreatedAt).Before(row.Date) {
			err = s.excludeUnlisted(ctx, row)
		}
	}

	return err
}

func (s *Service) excludeUnlisted(ctx context.Context, row *ent.Day) error {
	people, err := s.setup.Staff.People(ctx, row.Date)
	if err != nil {
		s.logger.Warn("the staff service could not be asked again, so the day goes as it was approved", "date", formatDate(row.Date), "error", err)

		return nil
	}

	source := byAddress(people)

	// A decision's lock comes before the day's row.
	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, _ settings) error {
		if err := tx.Day.UpdateOneID(row.ID).SetRechecked(true).Exec(ctx); err != nil {
			return err
		}

		pending, err := tx.Recipient.Query().Where(recipient.RunID(row.ID), recipient.StatusEQ(recipient.StatusPending)).All(ctx)
		if err != nil {
			return err
		}

		gone := unlistedIDs(pending, source)
		if volume.LosesTooMany(len(gone), len(pending)) {
			s.logger.Warn("the staff service now leaves out most of a day, so the day goes as it was approved", "date", formatDate(row.Date))

			return nil
		}

		_, err = excludeRemoved(ctx, tx, gone)

		return err
	})
}
