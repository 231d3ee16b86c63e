package notification

import (
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/approver"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/failingduty"
	"github.com/dakik-dev/dakik/ent/predicate"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// askApprovers sends the approval mail of a date, and returns that day. The created dates have just got their records.
func (s *Service) askApprovers(ctx context.Context, tx *postgres.Tx, current settings, date time.Time, created []time.Time) (*ent.Day, error) {
	row, err := findDayOn(ctx, tx.Client, date)
	if err != nil {
		return nil, err
	}

	announces := !date.After(current.today()) && row.AnnouncedAt == nil
	if !announces && len(created) == 0 {
		return nil, recordExistsError(date)
	}

	content, err := s.approvalContent(ctx, tx.Client, current, date, announces)
	if err != nil {
		return nil, err
	}

	mailed, missed, err := s.sendApprovalMail(ctx, tx, content)
	if err != nil {
		return nil, err
	}

	ctx = context.WithoutCancel(ctx)

	if err := tx.Day.Update().Where(day.DateIn(created...)).SetApproversMailed(mailed).SetApproversMissed(missed).Exec(ctx); err != nil {
		return nil, err
	}

	if announces {
		if err := tx.Day.Update().Where(unannouncedApproved(current)).SetAnnouncedAt(current.now).Exec(ctx); err != nil {
			return nil, err
		}

		return tx.Day.UpdateOneID(row.ID).SetAnnouncedAt(current.now).Save(ctx)
	}

	return tx.Day.Get(ctx, row.ID)
}

// approvalContent is about the date. For today, it adds the days off that are undecided, and in today's first mail the
// days that are lost or late.
func (s *Service) approvalContent(
	ctx context.Context, client *ent.Client, current settings, date time.Time, announces bool,
) (*notificationv1.Mail, error) {
	chosen := day.Date(date)
	if date.Equal(current.today()) {
		chosen = day.Or(chosen, undecidedDaysToAskFor(current))
	}

	days, err := s.queryRuns(ctx, client, current, chosen)

	var trouble render.Trouble
	if err == nil && announces {
		trouble, err = s.troubleSinceLastMail(ctx, client, current)
	}

	if err != nil {
		return nil, err
	}

	return s.approverMails(current).Approval(days, trouble), nil
}

func undecidedDaysToAskFor(current settings) predicate.Day {
	return day.And(day.DateIn(current.calendar().DaysToAskFor(current.today())...), day.StatusEQ(day.StatusPendingApproval))
}

// sendApprovalMail mails every approver inside the transaction that writes the days, and stops if that is lost.
func (s *Service) sendApprovalMail(ctx context.Context, tx *postgres.Tx, content *notificationv1.Mail) (mailed, missed int32, err error) {
	approvers, err := tx.Approver.Query().Order(approver.ByID()).All(ctx)
	if err != nil {
		return 0, 0, err
	}

	// A server that takes every mail and answers none would otherwise give the approvers a copy at each tick.
	acceptUnknown, err := tx.FailingDuty.Query().Where(failingduty.Duty(prepareDuty), failingduty.FailuresGTE(2)).Exist(ctx)
	if err != nil {
		return 0, 0, err
	}

	err = tx.RunSlow(context.WithoutCancel(ctx), func(alive context.Context) (err error) {
		mailing, stop := withGracePeriod(ctx)
		defer stop()
		defer context.AfterFunc(alive, stop)()

		mailed, err = s.mailApprovers(mailing, approvers, content, acceptUnknown)

		return err
	})

	return mailed, int32(len(approvers)) - mailed, err
}

// mailApprovers sends each a copy, and returns how many were accepted. One is enough, and with acceptUnknown so is
// one that may have gone.
func (s *Service) mailApprovers(
	ctx context.Context, approvers []*ent.Approver, content *notificationv1.Mail, acceptUnknown bool,
) (mailed int32, err error) {
	if len(approvers) == 0 {
		return 0, prerequisiteError(notificationv1.Prerequisite_PREREQUISITE_APPROVER)
	}

	session, err := s.newSession()
	if err != nil {
		return 0, err
	}
	defer session.Close()

	var (
		failure       error
		anyUnanswered bool
	)

	for _, to := range approvers {
		receipt, err := s.sendUnclaimed(ctx, session, "approval", s.newMessage(content, mail.Address{Address: to.Email}))
		if err != nil {
			failure = err

			break
		}

		if receipt.Outcome == mail.Accepted {
			mailed++
		} else {
			failure = fmt.Errorf("for approver %d, %s", to.ID, receipt.Cause)
			anyUnanswered = anyUnanswered || receipt.Outcome == mail.Unanswered
		}
	}

	switch {
	case mailed == 0 && !anyUnanswered:
		return 0, apierror.New(apiv1.ErrorReason_ERROR_REASON_MAIL_NOT_ACCEPTED, "the approval mail could not be sent: %v", failure)
	case mailed == 0 && !acceptUnknown:
		return 0, apierror.New(apiv1.ErrorReason_ERROR_REASON_MAIL_OUTCOME_UNKNOWN, "the approval mail may or may not have gone: %v", failure)
	case failure != nil:
		s.logger.Warn("some approvers did not get the approval mail", "error", failure)
	}

	return mailed, nil
}
