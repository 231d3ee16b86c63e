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

// step is a stage of sending a mail, as a Cause names it.
type step string

// The steps, in order. At stepEndOfBody the server may have the whole mail.
const (
	stepSender    step = "MAIL"
	stepRecipient step = "RCPT"
	stepData      step = "DATA"
	stepBody      step = "the body"
	stepEndOfBody step = "the end of the body"
)

// result is how an attempt to send a mail ended.
type result struct {
	// step is where err came.
	step step
	err  error
	// acceptance is the server's reply when err is nil.
	acceptance reply
}

func (r result) receipt(ctx context.Context) mail.Receipt {
	if r.err == nil {
		return mail.Receipt{Outcome: mail.Accepted, Reply: r.acceptance.String()}
	}

	receipt := notSent(stepError(ctx, r.step, r.err))

	answer, answered := asReply(r.err)
	if answered {
		receipt.Reply = answer.String()
	}

	switch blamed := answer.blames(r.step); {
	case r.step == stepEndOfBody && !answer.isNegative():
		receipt.Outcome = mail.Unanswered
	case blamed == blameMailbox:
		receipt.Outcome, receipt.Permanent = mail.Rejected, true
	case blamed == blameUnclear:
		receipt.Permanent = true
	}

	return receipt
}

// leavesConnectionUsable reports that the server is known to be waiting for a command, and has not refused the sender.
func (r result) leavesConnectionUsable() bool {
	answer, _ := asReply(r.err)

	return r.err == nil || r.step != stepSender && answer.isNegative() && answer.code != codeClosing
}

func notSent(err error) mail.Receipt {
	return mail.Receipt{Outcome: mail.NotSent, Reply: err.Error(), Cause: err.Error()}
}

// stepError says what went wrong at a step, in words that are fit for a log.
func stepError(ctx context.Context, step step, err error) error {
	if answer, answered := asReply(err); answered {
		return fmt.Errorf("the server answered %s with %s", step, answer.codes())
	}

	return fmt.Errorf("the connection to the mail server failed at %s: %w", step, redact(ctx, err))
}

// redact lets through only the errors that are known not to quote the other side.
func redact(ctx context.Context, err error) error {
	if err := contextErr(ctx); err != nil {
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
	case errors.Is(err, errReplyTooLong):
		return errReplyTooLong
	case strings.HasPrefix(err.Error(), "tls: "):
		return err
	default:
		return errors.New("the server's answer made no sense")
	}
}
