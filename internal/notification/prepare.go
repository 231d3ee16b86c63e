package notification

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/approver"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/failingduty"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// preparationLock is held for as long as the approval mail takes, so nobody waits for it.
const preparationLock = "notification/prepare"

// prepare is the duty that makes today's record once the approval time has come.
func (s *Service) prepare(ctx context.Context) error {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil || !current.Enabled || !current.hasCome(current.today(), current.ApprovalTime) {
		return err
	}

	if exists, err := s.db.Day.Query().Where(day.Date(current.today())).Exist(ctx); err != nil || exists {
		return err
	}

	list, err := s.drawUpList(ctx, current.today())
	if err != nil {
		return err
	}

	// Once a copy of the mail has gone, losing the lease is no reason to lose the record.
	storing := postgres.Unfenced(context.WithoutCancel(ctx))

	err = s.db.Tx(storing, func(tx *postgres.Tx) error {
		_, err := s.openDay(ctx, tx, current.today(), list)

		return err
	})

	if apierror.HasReason(err, apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, apiv1.ErrorReason_ERROR_REASON_BEING_PREPARED,
		apiv1.ErrorReason_ERROR_REASON_MAIL_DISABLED) {
		return nil
	}

	return err
}

// CreateRun prepares today now.
func (s *Service) CreateRun(ctx context.Context, request *notificationv1.CreateRunRequest) (*notificationv1.CreateRunResponse, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	var list []listed

	// A refusal waits for the transaction, since this may be the repeat of a request that succeeded.
	refusal := refuseSecondRecord(ctx, s.db.Client, current.today())
	if refusal == nil && !request.GetValidateOnly() {
		refusal = current.requireEnabled()
	}

	if refusal == nil {
		list, refusal = s.drawUpList(ctx, current.today())
	}

	storing := context.WithoutCancel(ctx)

	return idempotency.Tx(storing, s.db, request, "", func(tx *postgres.Tx) (*notificationv1.CreateRunResponse, idempotency.Made, error) {
		row, err := &ent.Day{Date: current.today(), Status: day.StatusPendingApproval, CreatedAt: current.now}, refusal
		if err == nil && !request.GetValidateOnly() {
			row, err = s.openDay(ctx, tx, current.today(), list)
		}

		if err != nil {
			return nil, idempotency.Made{}, err
		}

		run := encodeDay(row, countByStatus(list))
		if !request.GetValidateOnly() {
			err = audit.Record(storing, tx, row.CreatedAt, "CreateRun", audit.Change{Resource: dayResource(row), After: run})
		}

		return &notificationv1.CreateRunResponse{Run: run}, idempotency.MadeRows(day.Table, row.ID), err
	})
}

func refuseSecondRecord(ctx context.Context, from *ent.Client, date time.Time) error {
	if exists, err := from.Day.Query().Where(day.Date(date)).Exist(ctx); err != nil || !exists {
		return err
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "%s already has a record", dateText(date))
}

// drawUpList fetches a day's people, and applies the rules as they are once that is done.
func (s *Service) drawUpList(ctx context.Context, date time.Time) ([]listed, error) {
	people, err := s.people(ctx, date)
	if err != nil {
		return nil, err
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	blocked, err := s.loadBlocklist(ctx)

	return screen(people, blocked, current.AllowedDomains), err
}

// openDay writes the record and sends the approval mail. If it fails, the transaction must not commit.
// The end of ctx cuts the mailing short, but not the writing.
func (s *Service) openDay(ctx context.Context, tx *postgres.Tx, date time.Time, list []listed) (*ent.Day, error) {
	storing := context.WithoutCancel(ctx)

	if locked, err := tx.TryLock(ctx, preparationLock); err != nil || !locked {
		return nil, cmp.Or[error](err, apierror.New(apiv1.ErrorReason_ERROR_REASON_BEING_PREPARED, "%s is being prepared", dateText(date)))
	}

	current, err := s.loadSettings(ctx, tx.Client)
	if err != nil {
		return nil, err
	}

	if err := cmp.Or(refuseSecondRecord(ctx, tx.Client, date), current.requireEnabled()); err != nil {
		return nil, err
	}

	row, err := tx.Day.Create().
		SetDate(date).SetStatus(day.StatusPendingApproval).SetDryRun(s.setup.DryRun).SetCreatedAt(current.now).Save(ctx)
	if err != nil {
		return nil, err
	}

	if err := insertList(ctx, tx, row.ID, list); err != nil {
		return nil, err
	}

	approvers, err := tx.Approver.Query().Order(approver.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}

	// A server that takes every mail and answers none would otherwise give the approvers a copy at each tick.
	triedEnough, err := tx.FailingDuty.Query().Where(failingduty.Duty(prepareDuty), failingduty.FailuresGTE(2)).Exist(ctx)
	if err != nil {
		return nil, err
	}

	var mailed int32

	err = tx.RunSlow(storing, func(alive context.Context) (err error) {
		mailing, stop := linger(ctx)
		defer stop()
		defer context.AfterFunc(alive, stop)()

		mailed, err = s.askApprovers(mailing, approvers, s.approvalMail(current, date, countByStatus(list)), triedEnough)

		return err
	})
	if err != nil {
		return nil, err
	}

	tx.Notify(tickTopic)

	return tx.Day.UpdateOneID(row.ID).SetApproversMailed(mailed).SetApproversMissed(int32(len(approvers)) - mailed).Save(storing)
}

func insertList(ctx context.Context, tx *postgres.Tx, dayID int64, list []listed) error {
	var names, emails, titles, units, reasons []string

	for _, entry := range list {
		names, emails = append(names, entry.Name), append(emails, entry.Email)
		titles, units, reasons = append(titles, entry.Title), append(units, entry.Unit), append(reasons, string(entry.reason))
	}

	_, err := tx.Exec(ctx, insertRecipients, dayID, names, emails, titles, units, reasons)

	return err
}

// askApprovers sends each a copy, and returns how many were accepted. One is enough, and as a last resort so is one that
// may have gone.
func (s *Service) askApprovers(
	ctx context.Context, approvers []*ent.Approver, content *notificationv1.Mail, lastResort bool,
) (mailed int32, err error) {
	if len(approvers) == 0 {
		return 0, lacking(notificationv1.Prerequisite_PREREQUISITE_APPROVER)
	}

	line, err := s.openLine()
	if err != nil {
		return 0, err
	}
	defer line.Close()

	var (
		failure error
		perhaps bool
	)

	for _, to := range approvers {
		receipt, err := s.sendUnclaimed(ctx, line, "approval", s.address(content, mail.Address{Address: to.Email}))
		if err != nil {
			failure = err

			break
		}

		if receipt.Outcome == mail.Accepted {
			mailed++
		} else {
			failure = fmt.Errorf("for approver %d, %s", to.ID, receipt.Cause)
			perhaps = perhaps || receipt.Outcome == mail.Unanswered
		}
	}

	switch {
	case mailed == 0 && !perhaps:
		return 0, apierror.New(apiv1.ErrorReason_ERROR_REASON_MAIL_NOT_ACCEPTED, "the approval mail could not be sent: %v", failure)
	case mailed == 0 && !lastResort:
		return 0, apierror.New(apiv1.ErrorReason_ERROR_REASON_MAIL_OUTCOME_UNKNOWN, "the approval mail may or may not have gone: %v", failure)
	case failure != nil:
		s.logger.Warn("some approvers did not get the approval mail", "error", failure)
	}

	return mailed, nil
}
