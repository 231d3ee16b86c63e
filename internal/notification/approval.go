package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/calendar"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ApproveRun approves a day, or the pending days of a range.
func (s *Service) ApproveRun(ctx context.Context, request *notificationv1.ApproveRunRequest) (*notificationv1.ApproveRunResponse, error) {
	response := &notificationv1.ApproveRunResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		rows, err := findRange(ctx, tx.Client, request.GetDate(), request.GetLastDate())
		if err != nil {
			return err
		}

		pending := list.Filter(rows, func(row *ent.Day) bool { return row.Status == day.StatusPendingApproval })
		if len(pending) == 0 {
			return requirePending(rows[0])
		}

		greeting, err := greetingToFix(ctx, tx.Client, current)
		if err != nil {
			return err
		}

		for _, row := range pending {
			update, err := approve(tx, current, row, greeting)
			if err != nil {
				return err
			}

			run, err := s.decide(ctx, tx, current, "ApproveRun", row, update)
			if err != nil {
				return err
			}

			response.Approved = append(response.Approved, run)
		}

		if response.Run = response.GetApproved()[0]; rows[0] != pending[0] {
			response.Run, err = s.encodeOneDay(ctx, tx.Client, current, rows[0])
		}

		return err
	})
}

// findRange returns every day from the first to the last. A gap is refused, since its approver may think it approved.
func findRange(ctx context.Context, client *ent.Client, firstText, lastText string) ([]*ent.Day, error) {
	first, err := findDay(ctx, client, firstText)
	if err != nil || lastText == "" {
		return []*ent.Day{first}, err
	}

	last, err := parseDate("last_date", lastText)
	if err != nil {
		return nil, err
	}

	if last.Before(first.Date) {
		return nil, apierror.Invalid("last_date", "%s is before the first day, %s", formatDate(last), formatDate(first.Date))
	}

	rows := []*ent.Day{first}

	for date := first.Date.AddDate(0, 0, 1); !date.After(last); date = date.AddDate(0, 0, 1) {
		if len(rows) > calendar.MaxDaysAhead {
			return nil, apierror.Invalid("last_date", "must be at most %d days after the first day", calendar.MaxDaysAhead)
		}

		row, err := findDayOn(ctx, client, date)
		if err != nil {
			return nil, err
		}

		rows = append(rows, row)
	}

	return rows, nil
}

// CancelRun cancels a day.
func (s *Service) CancelRun(ctx context.Context, request *notificationv1.CancelRunRequest) (*notificationv1.CancelRunResponse, error) {
	response := &notificationv1.CancelRunResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		row, err := findDay(ctx, tx.Client, request.GetDate())
		if err != nil {
			return err
		}

		if err := requirePending(row); err != nil {
			return err
		}

		response.Run, err = s.decide(ctx, tx, current, "CancelRun", row,
			tx.Day.UpdateOneID(row.ID).SetStatus(day.StatusCancelled).SetCancelReason(day.CancelReasonManual).SetDecidedAt(current.now))

		return err
	})
}

// decide stores and audits a caller's decision on a pending day.
func (s *Service) decide(
	ctx context.Context, tx *postgres.Tx, current settings, action string, row *ent.Day, decision *ent.DayUpdateOne,
) (*notificationv1.Run, error) {
	decided, err := decision.SetDecidedBy(audit.ActorName(ctx)).Save(ctx)
	if err != nil {
		return nil, err
	}

	runs, err := s.encodeDays(ctx, tx.Client, current, row, decided)
	if err != nil {
		return nil, err
	}

	return runs[1], audit.Record(ctx, tx, current.now, action, audit.Change{Resource: dayResource(row), Before: runs[0], After: runs[1]})
}

func requirePending(row *ent.Day) error {
	switch {
	case row.Status == day.StatusPendingApproval:
		return nil
	case row.Status == day.StatusCancelled && row.DecidedBy == nil:
		return dayPassedError(row)
	case mayHaveBeenMailed(row):
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED,
			"%s may have been mailed in the time that the database lost, and so has been cancelled", formatDate(row.Date)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_DAY_WRITTEN_OFF)
	case row.Status == day.StatusApproved:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED,
			"%s has already been approved; to stop its mails, exclude whoever is still pending", formatDate(row.Date)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_DAY_APPROVED)
	default:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED, "%s has already been %s", formatDate(row.Date), row.Status)
	}
}

func dayPassedError(row *ent.Day) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_DAY_PASSED, "%s has passed without approval", formatDate(row.Date))
}

func approve(tx *postgres.Tx, current settings, row *ent.Day, greeting *column.Greeting) (*ent.DayUpdateOne, error) {
	if row.Date.Before(current.today()) {
		return nil, dayPassedError(row)
	}

	tx.Notify(tickTopic)

	return tx.Day.UpdateOneID(row.ID).SetStatus(day.StatusApproved).SetDecidedAt(current.now).SetGreeting(greeting), nil
}

// autoApprove is the duty that approves today at the notification time, unless it is unusually large.
func (s *Service) autoApprove(ctx context.Context) error {
	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		if !current.Enabled || !current.AutoApprove || !current.dateIsSure() || !current.hasReached(current.today(), current.NotificationTime) {
			return nil
		}

		row, err := tx.Day.Query().Where(day.Date(current.today()), day.StatusEQ(day.StatusPendingApproval), day.UnusuallyLarge(false)).Only(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}

		greeting, err := greetingToFix(ctx, tx.Client, current)
		if err != nil {
			return err
		}

		update, err := approve(tx, current, row, greeting)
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
	// No approver is to blame for these.
	if current.AutoApprove {
		reason := day.CancelReasonSwitchedOff
		if current.Enabled {
			reason = day.CancelReasonNotRunning
		}

		if err := cancelPassed(ctx, tx, current, reason, wouldApproveItself()); err != nil {
			return err
		}
	}

	return cancelPassed(ctx, tx, current, day.CancelReasonNotApproved)
}

// wouldApproveItself are the days on which auto-approve would have mailed somebody.
func wouldApproveItself() predicate.Day {
	return day.And(day.UnusuallyLarge(false), day.HasRecipientsWith(recipient.StatusEQ(recipient.StatusPending)))
}

// cancelPassed cancels those of the chosen days that have passed undecided.
func cancelPassed(ctx context.Context, tx *postgres.Tx, current settings, reason day.CancelReason, chosen ...predicate.Day) error {
	return tx.Day.Update().Where(day.DateLT(current.today()), day.StatusEQ(day.StatusPendingApproval), day.PurgedAtIsNil()).Where(chosen...).
		SetStatus(day.StatusCancelled).SetCancelReason(reason).SetDecidedAt(current.now).Exec(ctx)
}
