package smtp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/dakik-dev/dakik/internal/mail"
)

// The steps of a mail, as a Cause names them. From stepDot on, the server may have the whole of it.
const (
	stepMail      = "MAIL"
	stepRecipient = "RCPT"
	stepData      = "DATA"
	stepBody      = "the body"
	stepDot       = "the end of the body"
)

// attempt is how far a mail got, and what stopped it.
type attempt struct {
	step string
	err  error
	// acceptance counts when err is nil.
	acceptance reply
}

func (a attempt) receipt(ctx context.Context) mail.Receipt {
	if a.err == nil {
		return mail.Receipt{Outcome: mail.Accepted, Reply: a.acceptance.String()}
	}

	receipt := notSent(failure(ctx, a.step, a.err))

	answer, answered := replyIn(a.err)
	if answered {
		receipt.Reply = answer.String()
	}

	switch {
	case a.step == stepDot && !answer.refuses():
		receipt.Outcome = mail.Unanswered
	case answer.rejectsMailbox(a.step):
		receipt.Outcome = mail.Rejected
	}

	return receipt
}

// leavesConnectionUsable holds when the server is known to be waiting for a command, and has nothing against the sender.
func (a attempt) leavesConnectionUsable() bool {
	const closing = 421

	answer, _ := replyIn(a.err)

	return a.err == nil || a.step != stepMail && answer.refuses() && answer.code != closing
}

func notSent(err error) mail.Receipt {
	return mail.Receipt{Outcome: mail.NotSent, Reply: err.Error(), Cause: err.Error()}
}

// failure says what went wrong at a step, in words that are fit for a log.
func failure(ctx context.Context, step string, err error) error {
	if answer, answered := replyIn(err); answered {
		return fmt.Errorf("the server answered %s with %s", step, answer.codes())
	}

	return fmt.Errorf("the connection to the mail server failed at %s: %w", step, withoutText(ctx, err))
}

// withoutText lets through only the errors that are known not to quote the other side.
func withoutText(ctx context.Context, err error) error {
	if err := ended(ctx); err != nil {
		return err
	}

	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network
	}

	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate
	}

	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the server hung up")
	case errors.Is(err, errTalkative):
		return errTalkative
	case strings.HasPrefix(err.Error(), "tls: "):
		return err
	default:
		return errors.New("the server's answer made no sense")
	}
}
