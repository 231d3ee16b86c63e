package notification

import (
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/failingduty"
	"github.com/dakik-dev/dakik/ent/notice"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/mail"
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

	var failure error

	deferred := map[int64]bool{}

	for _, row := range queued {
		// An approver who was removed between the two queries has no edge.
		if deferred[row.ApproverID] || row.Edges.Approver == nil {
			continue
		}

		receipt, err := s.sendClaimed(ctx, session, noticeClaim{service: s, row: row})
		if err != nil {
			return err
		}

		if receipt.Outcome == mail.NotSent {
			deferred[row.ApproverID] = true
			failure = fmt.Errorf("a notice could not be sent; for approver %d, %s", row.ApproverID, receipt.Cause)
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

	mails, to := c.service.approverMails(current), mail.Address{Address: c.row.Edges.Approver.Email}

	alert := c.row.News.Alert
	if alert == nil {
		return new(c.service.newMessage(mails.AutoApproveSwitched(c.row.News.AutoApprove, c.row.CreatedAt), to)), nil
	}

	// If it was the mail server that failed, the alert gets out only when the trouble is over.
	failing, err := tx.FailingDuty.Query().Where(failingduty.Duty(alert.Duty), failingduty.FirstFailedAt(alert.Since)).Exist(ctx)

	return new(c.service.newMessage(mails.Alert(alert, failing), to)), err
}

func (c noticeClaim) record(ctx context.Context, db *postgres.DB, outcome store.Result) error {
	return store.RecordNoticeOutcome(ctx, db, c.row.ID, outcome)
}
