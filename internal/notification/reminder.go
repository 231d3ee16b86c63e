package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// remind is the duty that, once a day, reminds the approvers of the days that still wait for them.
func (s *Service) remind(ctx context.Context) error {
	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		if !current.Enabled || current.ReminderTime == "" || !current.hasReached(current.today(), current.ReminderTime) {
			return nil
		}

		today, err := tx.Day.Query().Where(day.Date(current.today()), day.AnnouncedAtNotNil(), day.RemindedAtIsNil()).Only(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}

		if waiting, err := s.waitingDays(ctx, tx.Client, current); err != nil || len(waiting) == 0 {
			return err
		}

		if err := tx.Day.UpdateOne(today).SetRemindedAt(current.now).Exec(ctx); err != nil {
			return err
		}

		return queueNotices(ctx, tx, column.News{Reminder: true}, current.now)
	})
}

// waitingDays are lost unless somebody approves them before the next working day.
func (s *Service) waitingDays(ctx context.Context, client *ent.Client, current settings) ([]*notificationv1.Run, error) {
	runs, err := s.queryRuns(ctx, client, current, undecidedDaysToAskFor(current))

	return list.Filter(runs, hasStage(notificationv1.RunStage_RUN_STAGE_WAITING)), err
}
