package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// decision approves or cancels a pending day.
type decision func(context.Context, *postgres.Tx, settings, *ent.Day) (*ent.DayUpdateOne, error)

// ApproveRun approves a day.
func (s *Service) ApproveRun(ctx context.Context, request *notificationv1.ApproveRunRequest) (*notificationv1.ApproveRunResponse, error) {
	run, err := s.decideDay(ctx, "ApproveRun", request.GetDate(), approve)

	return &notificationv1.ApproveRunResponse{Run: run}, err
}

// CancelRun cancels a day.
func (s *Service) CancelRun(ctx context.Context, request *notificationv1.CancelRunRequest) (*notificationv1.CancelRunResponse, error) {
	run, err := s.decideDay(ctx, "CancelRun", request.GetDate(), cancel)

	return &notificationv1.CancelRunResponse{Run: run}, err
}

// decideDay records a caller's decision on a day.
func (s *Service) decideDay(ctx context.Context, action, date string, decide decision) (after *notificationv1.Run, err error) {
	err = s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		row, err := findDay(ctx, tx.Client, date)
		if err != nil {
			return err
		}

		if err := requirePending(row); err != nil {
			return err
		}

		counted, err := countRecipients(ctx, tx.Client, row)
		if err != nil {
			return err
		}

		update, err := decide(ctx, tx, current, row)
		if err != nil {
			return err
		}

		decided, err := update.SetDecidedBy(audit.ActorName(ctx)).Save(ctx)
		if err != nil {
			return err
		}

		after = encodeDay(decided, counted[row.ID])

		return audit.Record(ctx, tx, current.now, action,
			audit.Change{Resource: dayResource(row), Before: encodeDay(row, counted[row.ID]), After: after})
	})

	return after, err
}

func requirePending(row *ent.Day) error {
	switch {
	case row.Status == day.StatusPendingApproval:
		return nil
	case row.Status == day.StatusCancelled && row.DecidedBy == nil:
		return dayPassedError(row)
	case mayHaveBeenMailed(row):
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED,
			"%s may have been mailed in the time that the database lost, and so has been cancelled", formatDate(row.Date))
	case row.Status == day.StatusApproved:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED,
			"%s has already been approved; to stop its mails, exclude whoever is still pending", formatDate(row.Date))
	default:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED, "%s has already been %s", formatDate(row.Date), row.Status)
	}
}

func dayPassedError(row *ent.Day) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_DAY_PASSED, "%s has passed without approval", formatDate(row.Date))
}

func approve(ctx context.Context, tx *postgres.Tx, current settings, row *ent.Day) (*ent.DayUpdateOne, error) {
	if row.Date.Before(current.today()) {
		return nil, dayPassedError(row)
	}

	greeting, err := greetingToFix(ctx, tx.Client, current)

	tx.Notify(tickTopic)

	return tx.Day.UpdateOneID(row.ID).SetStatus(day.StatusApproved).SetDecidedAt(current.now).SetGreeting(greeting), err
}

func cancel(_ context.Context, tx *postgres.Tx, current settings, row *ent.Day) (*ent.DayUpdateOne, error) {
	return tx.Day.UpdateOneID(row.ID).SetStatus(day.StatusCancelled).SetCancelReason(day.CancelReasonManual).SetDecidedAt(current.now), nil
}

// autoApprove is the duty that approves today at the notification time.
func (s *Service) autoApprove(ctx context.Context) error {
	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		if !current.Enabled || !current.AutoApprove || !current.dateIsSure() || !current.hasReached(current.today(), current.NotificationTime) {
			return nil
		}

		row, err := tx.Day.Query().Where(day.Date(current.today()), day.StatusEQ(day.StatusPendingApproval)).Only(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}

		update, err := approve(ctx, tx, current, row)
		if err != nil {
			return err
		}

		return update.Exec(ctx)
	})
}

// cancelPast is the duty that cancels the days which passed unapproved.
func (s *Service) cancelPast(ctx context.Context) error {
	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error { return cancelPastDays(ctx, tx, current) })
}

func cancelPastDays(ctx context.Context, tx *postgres.Tx, current settings) error {
	return tx.Day.Update().Where(day.DateLT(current.today()), day.StatusEQ(day.StatusPendingApproval), day.PurgedAtIsNil()).
		SetStatus(day.StatusCancelled).SetCancelReason(day.CancelReasonNotApproved).SetDecidedAt(current.now).Exec(ctx)
}
