package notification

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	recordRetryInterval = 500 * time.Millisecond
	maxReplyLength      = 1000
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
	// record ends the claim. Calling it twice is harmless.
	record(ctx context.Context, db *postgres.DB, outcome store.Result) error
}

// sendClaimed commits a claim, sends the mail, and records what became of it. With no claim, the receipt is zero.
// An error means that there is no use in trying the next mail now.
func (s *Service) sendClaimed(ctx context.Context, session mail.Session, item claimable) (mail.Receipt, error) {
	if err := cmp.Or(ctx.Err(), session.Ready(ctx)); err != nil {
		return mail.Receipt{}, err
	}

	graceful, stop := withGracePeriod(ctx)
	defer stop()

	// The socket's deadline is taken before the claim's, so it is the earlier of the two.
	sending, cancel := context.WithTimeout(graceful, s.setup.SendTimeout)
	defer cancel()

	now := s.now()

	message, err := item.claim(graceful, s.db, now, now.Add(s.setup.SendTimeout))
	if err != nil || message == nil {
		return mail.Receipt{}, err
	}

	receipt := s.send(sending, session, item.kind(), *message)

	if err := s.recordOutcome(graceful, item, receipt); err != nil {
		return receipt, fmt.Errorf("record what became of a mail: %w", err)
	}

	if deadline, _ := sending.Deadline(); receipt.Outcome != mail.Accepted && !time.Now().Before(deadline) {
		return receipt, fmt.Errorf("the mail server did not answer within %s: %s", s.setup.SendTimeout, receipt.Cause)
	}

	return receipt, nil
}

// recordOutcome retries through a short outage of the database, since only this replica knows the outcome. For the
// same reason it is not fenced: the claim is enough.
func (s *Service) recordOutcome(ctx context.Context, item claimable, receipt mail.Receipt) error {
	ctx, stop := withGracePeriod(ctx)
	defer stop()

	ctx, cancel := context.WithTimeout(ctx, max(s.setup.SendTimeout, time.Minute))
	defer cancel()

	outcome := store.Result{
		Status: statusAfter[receipt.Outcome], Reply: mail.OneLine(receipt.Reply, maxReplyLength),
		Cause: mail.OneLine(receipt.Cause, maxReplyLength), At: s.now(),
	}

	for {
		err := item.record(ctx, s.db, outcome)
		if err == nil || !postgres.Unavailable(err) {
			return err
		}

		s.logger.Debug("the outcome of a mail waits for the database", "kind", item.kind())

		if !sleep.For(ctx, recordRetryInterval) {
			return err
		}
	}
}
