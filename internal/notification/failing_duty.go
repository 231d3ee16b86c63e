package notification

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/failingduty"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const maxErrorLength = 1000

// dayFailure is a failure that delays the mails of a day.
type dayFailure struct {
	date  time.Time
	cause error
}

func (f dayFailure) Error() string { return formatDate(f.date) + ": " + f.cause.Error() }
func (f dayFailure) Unwrap() error { return f.cause }

// recordDutyResult counts a duty's failures in a row, and queues one alert when they reach the threshold. A failure
// that delays a newer day starts the count again.
func (s *Service) recordDutyResult(ctx context.Context, duty string, failure error) error {
	if failure == nil {
		return s.db.Tx(ctx, func(tx *postgres.Tx) error {
			_, err := tx.FailingDuty.Delete().Where(failingduty.Duty(duty)).Exec(ctx)

			return err
		})
	}

	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		first := tx.FailingDuty.Create()

		if dated, ok := errors.AsType[dayFailure](failure); ok {
			first.SetDate(dated.date)

			if _, err := tx.FailingDuty.Delete().Where(failingduty.Duty(duty), failingduty.DateLT(dated.date)).Exec(ctx); err != nil {
				return err
			}
		}

		id, err := first.
			SetDuty(duty).SetFailures(1).SetLastError(mail.OneLine(failure.Error(), maxErrorLength)).
			SetFirstFailedAt(current.now).SetLastFailedAt(current.now).
			OnConflictColumns(failingduty.FieldDuty).AddFailures(1).UpdateLastError().UpdateLastFailedAt().ID(ctx)
		if err != nil {
			return err
		}

		row, err := tx.FailingDuty.Get(ctx, id)

		// There is no use in mailing that the alerts cannot be mailed.
		if err != nil || row.Failures < current.FailureAlertThreshold || row.AlertedAt != nil || duty == announceDuty {
			return err
		}

		if err := tx.FailingDuty.UpdateOneID(id).SetAlertedAt(current.now).Exec(ctx); err != nil {
			return err
		}

		alert := &column.Alert{Duty: duty, Failures: row.Failures, Since: row.FirstFailedAt, Cause: row.LastError}

		return queueNotices(ctx, tx, column.News{Alert: alert}, current.now)
	})
}

// FailingDuties returns the duties whose last pass failed.
func (s *Service) FailingDuties(ctx context.Context) ([]*notificationv1.FailingDuty, error) {
	rows, err := s.db.FailingDuty.Query().Order(failingduty.ByDuty()).All(ctx)

	return list.Map(rows, encodeFailingDuty), err
}

func encodeFailingDuty(row *ent.FailingDuty) *notificationv1.FailingDuty {
	return &notificationv1.FailingDuty{
		Duty:          row.Duty,
		Failures:      row.Failures,
		LastError:     row.LastError,
		FirstFailedAt: timestamppb.New(row.FirstFailedAt),
		LastFailedAt:  timestamppb.New(row.LastFailedAt),
		AlertedAt:     convert.Timestamp(row.AlertedAt),
	}
}
