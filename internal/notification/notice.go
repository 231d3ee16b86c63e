package notification

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/failingduty"
	"github.com/dakik-dev/dakik/ent/notice"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/retry"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// queueNotices gives every approver a copy of the news. The transaction must have store.DecisionLock.
func queueNotices(ctx context.Context, tx *postgres.Tx, news column.News, now time.Time) error {
	approvers, err := tx.Approver.Query().IDs(ctx)
	if err != nil {
		return err
	}

	tx.Notify(noticeTopic)

	return tx.Notice.MapCreateBulk(approvers, func(create *ent.NoticeCreate, i int) {
		create.SetApproverID(approvers[i]).SetNews(news).SetStatus(notice.StatusPending).SetCreatedAt(now)
	}).Exec(ctx)
}

// sendNotices is the duty that sends the queued notices, to each approver in order.
func (s *Service) sendNotices(ctx context.Context) error {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil || !current.Enabled {
		return err
	}

	queued, err := s.db.Notice.Query().Where(notice.StatusEQ(notice.StatusPending)).WithApprover().Order(notice.ByID()).All(ctx)
	if err != nil || len(queued) == 0 {
		return err
	}

	session, err := s.newSession()
	if err != nil {
		return err
	}
	defer session.Close()

	var (
		failure error
		refused = map[*ent.Notice]mail.Receipt{}
		// accepted has the last notice that each approver got.
		accepted = map[int64]int64{}
		// An approver's later notices wait behind one that was put off.
		deferred = map[int64]bool{}
	)

	for _, row := range queued {
		// An approver who was removed between the two queries has no edge.
		if deferred[row.ApproverID] || row.Edges.Approver == nil {
			continue
		}

		switch receipt, err := s.sendClaimed(ctx, session, noticeClaim{service: s, row: row}); {
		case err != nil:
			return err
		case receipt.Outcome == mail.Accepted:
			accepted[row.ApproverID] = row.ID
		case receipt.Permanent:
			refused[row] = receipt
		case receipt.Outcome == mail.NotSent:
			deferred[row.ApproverID], failure = true, noticeFailure(row, receipt)
		}
	}

	return cmp.Or(s.judgeNotices(ctx, refused, accepted), failure)
}

func noticeFailure(row *ent.Notice, receipt mail.Receipt) error {
	return fmt.Errorf("a notice could not be sent; for approver %d, %s", row.ApproverID, receipt.Cause)
}

// judgeNotices rejects the notices whose refusal is final, and fails if any other is left.
func (s *Service) judgeNotices(ctx context.Context, refused map[*ent.Notice]mail.Receipt, accepted map[int64]int64) (failure error) {
	// An alert must not be lost to the very refusal that it is about.
	others, err := s.db.FailingDuty.Query().Where(failingduty.DutyIn(prepareDuty, deliverDuty)).Count(ctx)
	if err != nil {
		return err
	}

	approvers := map[int64]bool{}
	for row := range refused {
		approvers[row.ApproverID] = true
	}

	for row, receipt := range refused {
		refusal := retry.Refusal{
			NamesMailbox: receipt.Outcome == mail.Rejected, Alike: len(approvers) + others,
			AcceptedAfter: accepted[row.ApproverID] > row.ID, AcceptedBefore: len(accepted) > 0,
		}
		if !refusal.IsFinal() {
			failure = noticeFailure(row, receipt)

			continue
		}

		err := s.db.Tx(ctx, func(tx *postgres.Tx) error {
			return tx.Notice.Update().Where(notice.ID(row.ID), notice.StatusEQ(notice.StatusPending)).SetStatus(notice.StatusRejected).Exec(ctx)
		})
		if err != nil {
			return err
		}
	}

	return failure
}

// noticeClaim is the claimable for one approver's copy of a notice.
type noticeClaim struct {
	service *Service
	row     *ent.Notice
}

func (noticeClaim) kind() string { return "notice" }

func (c noticeClaim) claim(ctx context.Context, db *postgres.DB, _, _ time.Time) (message *mail.Message, err error) {
	err = db.Tx(ctx, func(tx *postgres.Tx) (err error) {
		message, err = c.claimIn(ctx, tx)

		return err
	})

	return message, err
}

func (c noticeClaim) claimIn(ctx context.Context, tx *postgres.Tx) (*mail.Message, error) {
	current, err := c.service.loadSettings(ctx, tx.Client)
	if err != nil || !current.Enabled {
		return nil, err
	}

	claimed, err := tx.Notice.Update().Where(notice.ID(c.row.ID), notice.StatusEQ(notice.StatusPending)).
		SetStatus(notice.StatusSending).Save(ctx)
	if err != nil || claimed == 0 {
		return nil, err
	}

	content, err := c.content(ctx, tx.Client, current)
	if err != nil {
		return nil, err
	}

	if content == nil {
		return nil, tx.Notice.DeleteOneID(c.row.ID).Exec(ctx)
	}

	return new(c.service.newMessage(content, mail.Address{Address: c.row.Edges.Approver.Email})), nil
}

// content is nil for a reminder that has come too late to be of use.
func (c noticeClaim) content(ctx context.Context, client *ent.Client, current settings) (*notificationv1.Mail, error) {
	mails := c.service.approverMails(current)

	switch news := c.row.News; {
	case news.Alert != nil:
		// If it was the mail server that failed, the alert gets out only when the trouble is over.
		failing, err := client.FailingDuty.Query().Where(failingduty.Duty(news.Alert.Duty), failingduty.FirstFailedAt(news.Alert.Since)).Exist(ctx)

		return mails.Alert(news.Alert, failing), err
	case news.PartlySent != nil:
		return mails.PartlySent(news.PartlySent), nil
	case news.Reminder:
		waiting, err := c.service.waitingDays(ctx, client, current)
		if len(waiting) == 0 || !current.dateOf(c.row.CreatedAt).Equal(current.today()) {
			return nil, err
		}

		return mails.Reminder(waiting), nil
	default:
		return mails.AutoApproveSwitched(news.AutoApprove, c.row.CreatedAt), nil
	}
}

func (c noticeClaim) record(ctx context.Context, db *postgres.DB, outcome store.Result) error {
	return store.RecordNoticeOutcome(ctx, db, c.row.ID, outcome)
}
