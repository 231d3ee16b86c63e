package notification

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// grace lets a mail that is on its way finish when its replica stops leading, rather than end as unknown.
	grace       = 2 * time.Second
	settleEvery = 500 * time.Millisecond

	maxReplyLength = 1000
)

var statusAfter = map[mail.Outcome]recipient.Status{
	mail.Accepted:   recipient.StatusSent,
	mail.Rejected:   recipient.StatusRejected,
	mail.Unanswered: recipient.StatusUnknown,
	mail.NotSent:    recipient.StatusPending,
}

// claimable is a mail that must never go twice.
type claimable interface {
	// kind labels the metric.
	kind() string
	// claim commits that the mail is this replica's to send until then, and returns it, or nil if it is not to be sent.
	claim(ctx context.Context, db *postgres.DB, now, until time.Time) (*mail.Message, error)
	// settle queues the statement that ends the claim. Sending it twice is harmless.
	settle(batch *pgx.Batch, status recipient.Status, reply string, now time.Time)
}

// attempt commits a claim, sends the mail, and records what became of it. With no claim, the receipt is zero.
// An error means that there is no use in trying the next mail now.
func (s *Service) attempt(ctx context.Context, line mail.Session, item claimable) (mail.Receipt, error) {
	if err := cmp.Or(ctx.Err(), line.Ready(ctx)); err != nil {
		return mail.Receipt{}, err
	}

	lingering, stop := linger(ctx)
	defer stop()

	// The socket's deadline is taken before the claim's, so it is the earlier of the two.
	sending, cancel := context.WithTimeout(lingering, s.setup.SendTimeout)
	defer cancel()

	now := s.now()

	message, err := item.claim(lingering, s.db, now, now.Add(s.setup.SendTimeout))
	if err != nil || message == nil {
		return mail.Receipt{}, err
	}

	receipt := s.send(sending, line, item.kind(), *message)

	if err := s.settle(lingering, item, receipt); err != nil {
		return receipt, fmt.Errorf("record what became of a mail: %w", err)
	}

	if deadline, _ := sending.Deadline(); receipt.Outcome != mail.Accepted && !time.Now().Before(deadline) {
		return receipt, fmt.Errorf("the mail server did not answer within %s: %s", s.setup.SendTimeout, receipt.Cause)
	}

	return receipt, nil
}

// settle waits out a short loss of the database, since only this replica knows the outcome. For the same reason it
// is not fenced: the claim is its permit.
func (s *Service) settle(ctx context.Context, item claimable, receipt mail.Receipt) error {
	ctx, stop := linger(ctx)
	defer stop()

	ctx, cancel := context.WithTimeout(ctx, max(s.setup.SendTimeout, time.Minute))
	defer cancel()

	for now := s.now(); ; {
		batch := postgres.IndexedBatch()
		item.settle(batch, statusAfter[receipt.Outcome], oneLine(receipt.Reply, maxReplyLength), now)

		err := s.db.Send(ctx, batch)
		if err == nil || !postgres.Unavailable(err) {
			return err
		}

		if !sleep.For(ctx, settleEvery) {
			return err
		}
	}
}

// sendUnclaimed is for the mails that may repeat: the approval mail, a test and a sign-in link.
func (s *Service) sendUnclaimed(ctx context.Context, line mail.Session, kind string, message mail.Message) (mail.Receipt, error) {
	if err := line.Ready(ctx); err != nil {
		return mail.Receipt{}, err
	}

	ctx, cancel := context.WithTimeout(ctx, s.setup.SendTimeout)
	defer cancel()

	return s.send(ctx, line, kind, message), nil
}

func (s *Service) send(ctx context.Context, line mail.Session, kind string, message mail.Message) mail.Receipt {
	receipt := line.Send(ctx, message)
	s.mails.WithLabelValues(kind, string(receipt.Outcome)).Inc()

	return receipt
}

func (s *Service) openLine() (mail.Session, error) {
	if s.setup.Mailer == nil {
		return nil, lacking(notificationv1.Prerequisite_PREREQUISITE_MAIL_SERVER)
	}

	return s.setup.Mailer.Session(), nil
}

// address makes a mail of its content.
func (s *Service) address(content *notificationv1.Mail, to mail.Address) mail.Message {
	_, domain, _ := strings.Cut(s.setup.From.Address, "@")

	return mail.Message{
		From:      s.setup.From,
		To:        to,
		MessageID: fmt.Sprintf("<%s@%s>", rand.Text(), domain),
		Subject:   content.GetSubject(),
		Text:      content.GetText(),
		HTML:      content.GetHtml(),
	}
}

// linger returns a context that ends a grace after ctx does.
func linger(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })

	return lingering, func() {
		detach()
		cancel()
	}
}
