package notification

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/notice"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// noticeRetentionDays does not follow the settings, since a notice names none of a day's people.
const noticeRetentionDays = 62

// purgeRecipients is the duty "forget", which deletes the people of old days, a day to a transaction. It runs at every
// tick, so it finds them just after the settings' midnight, and after any night that was missed.
func (s *Service) purgeRecipients(ctx context.Context) error {
	for more := true; more; {
		err := s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
			oldest, err := tx.Day.Query().Where(day.DateLTE(current.purgeCutoff()), day.PurgedAtIsNil()).Order(day.ByDate()).FirstID(ctx)
			if more = err == nil; more {
				return purgeDay(ctx, tx, current, oldest)
			}

			if !ent.IsNotFound(err) {
				return err
			}

			if err := store.PurgeImages(ctx, tx); err != nil {
				return err
			}

			_, err = tx.Notice.Delete().Where(notice.CreatedAtLT(current.earliest().AddDate(0, 0, -noticeRetentionDays))).Exec(ctx)

			return err
		})
		if err != nil {
			return err
		}
	}

	return nil
}

func (s settings) purgeCutoff() time.Time {
	return s.today().AddDate(0, 0, -int(s.RetentionDays))
}

func purgeDay(ctx context.Context, tx *postgres.Tx, current settings, id int64) error {
	// A purged day never changes status, so one that is still pending is cancelled first.
	if err := cancelPastDays(ctx, tx, current); err != nil {
		return err
	}

	if err := store.PurgeDay(ctx, tx, id, current.now); err != nil {
		return err
	}

	return idempotency.Forget(ctx, tx, &notificationv1.ResendRecipientRequest{}, recipient.Table)
}
