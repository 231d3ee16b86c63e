package smtp_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

const (
	accepted   = mail.Accepted
	rejected   = mail.Rejected
	unanswered = mail.Unanswered
	notSent    = mail.NotSent
	// unclear is NotSent with Permanent.
	unclear mail.Outcome = "unclear"
)

func verdict(receipt mail.Receipt) mail.Outcome {
	if receipt.Outcome == notSent && receipt.Permanent {
		return unclear
	}

	return receipt.Outcome
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		code                   int
		enhanced, text         string
		atRecipient, afterBody mail.Outcome
	}{
		{550, "5.1.1", "<ayse@example.org>: User unknown", rejected, rejected},
		{550, "5.1.1", "<relay@example.org>: Recipient address rejected: User unknown in relay recipient table", rejected, rejected},
		{550, "5.1.1", "sender.quota@example.org is unknown to relay.example.org", rejected, rejected},
		{550, "5.1.10", "RESOLVER.ADR.RecipientNotFound", rejected, rejected},
		{550, "5.2.1", "The account is disabled.\n5.2.1 See the help pages.", rejected, rejected},
		{550, "5.1.1", "User unknown; return to sender", rejected, rejected},
		{552, "5.2.3", "Over the size limit of this recipient; try sending less", rejected, rejected},
		{552, "5.2.2", "Over quota", rejected, rejected},
		{550, "", "No such user", rejected, unclear},
		{550, "", "Mailbox is over quota", rejected, unclear},
		{550, "", "5.7.1.9 does not know this user", rejected, unclear},
		{550, "5.4.1", "Recipient address rejected: Access denied. AS(201806281)", rejected, unclear},
		{551, "", "User not local", rejected, unclear},
		{553, "", "Mailbox name not allowed", rejected, unclear},

		{450, "4.2.0", "Greylisted", notSent, notSent},
		{452, "4.2.2", "Mailbox full", notSent, notSent},
		{450, "5.1.1", "User unknown, for now", notSent, notSent},
		{421, "4.3.2", "Shutting down", notSent, notSent},
		{552, "", "Out of storage", unclear, unclear},
		{554, "", "Transaction failed", unclear, unclear},
		{550, "5.7.1", "Not allowed", unclear, unclear},
		{550, "5.4.5", "Come back tomorrow", notSent, notSent},
		{501, "5.1.7", "Bad syntax", notSent, notSent},
		{550, "5.1.8", "Domain not found", notSent, notSent},
		{550, "5.1.90", "Come back tomorrow", notSent, notSent},
		{550, "5.1.0", "<ik@example.org>: Sender address rejected: User unknown", unclear, unclear},
		{550, "", "Administrative prohibition", unclear, unclear},
		{550, "", "Your account has been suspended", unclear, unclear},
		{554, "5.2.0", "Message rejected as spam", unclear, unclear},
		{550, "", "User is over quota", unclear, unclear},
		{554, "5.7.1", "<ayse@example.org>: Recipient address rejected: Quota exceeded", unclear, unclear},
		{554, "5.7.1", "<ayse@example.org>: Recipient address rejected: Rate limit exceeded", notSent, notSent},
		{550, "", "User has sent too many messages this hour", notSent, notSent},
		{550, "5.7.1", "Sending limit exceeded for this mailbox", notSent, notSent},
		{552, "5.0.0", "User has exceeded storage limit", unclear, unclear},
		{550, "", "User has exceeded the sending limit", notSent, notSent},
		{550, "5.4.1", "Relay Access Denied", unclear, unclear},
		{550, "5.7.1", "Rate limit exceeded", notSent, notSent},
		{550, "5.2.251", "Try later", notSent, notSent},
		{550, "5.2.253", "Try later", notSent, notSent},
		{550, "5.2.254", "Try later", notSent, notSent},
		{550, "5.2.255", "Try later", notSent, notSent},
		{554, "5.2.252", "Not allowed", notSent, notSent},
		{554, "5.2.0", "STOREDRV.Submission.Exception:SendAsDeniedException.MapiExceptionSendAsDenied", notSent, notSent},
		{554, "5.2.0", "STOREDRV.Submission.Exception:SubmissionQuotaExceededException", notSent, notSent},
		{554, "5.2.2", "mailbox full; STOREDRV.Submission.Exception:QuotaExceededException", notSent, notSent},
		{550, "", "Relaying denied", unclear, unclear},
		{550, "", "relay not permitted", unclear, unclear},
		{550, "", "Sender verify failed", unclear, unclear},
		{550, "", "SMTP AUTH is required", unclear, unclear},
		{550, "", "Hourly quota exceeded", notSent, notSent},
		{553, "", "sorry, not for that domain (#5.7.1)", unclear, unclear},
	} {
		t.Run(fmt.Sprint(test.code, " ", test.enhanced, " ", test.text), func(t *testing.T) {
			server := smtptest.Start(t)
			session := sessionTo(t, server)
			refuse := func(string) error { return smtptest.Reply(test.code, test.enhanced, test.text) }

			server.OnRecipient(refuse)
			assert.Equal(t, test.atRecipient, verdict(send(t, session, testMessage())))

			server.OnRecipient(nil)
			server.OnBody(refuse)
			assert.Equal(t, test.afterBody, verdict(send(t, session, testMessage())))

			server.OnBody(nil)
			requireAccepted(t, session)
			assert.Equal(t, 1, server.Count())
			assert.Equal(t, test.code != 421, server.Connections() == 1)
		})
	}
}

func TestTheServersTextStaysInTheReply(t *testing.T) {
	server := smtptest.Start(t)
	session := sessionTo(t, server)

	server.OnRecipient(func(to string) error { return smtptest.Reply(550, "5.1.1", to+"\x00is\nunknown \xff") })
	assert.Equal(t, mail.Receipt{
		Outcome: rejected, Reply: "550 5.1.1 ayse@example.org is unknown \uFFFD", Cause: "the server answered RCPT with 550 5.1.1", Permanent: true,
	}, send(t, session, testMessage()))

	server.OnRecipient(func(string) error { return smtptest.Reply(450, "", "x"+strings.Repeat("ş", 5000)) })
	assert.Equal(t, "450 x"+strings.Repeat("ş", 497), send(t, session, testMessage()).Reply)
}

func TestADroppedConnection(t *testing.T) {
	eachEncryption(t, func(t *testing.T, server *smtptest.Server) {
		t.Helper()

		session := sessionTo(t, server)
		drop := func(string) error { return smtptest.ErrDrop }

		server.OnRecipient(drop)
		assert.Equal(t, notSent, send(t, session, testMessage()).Outcome)

		server.OnRecipient(nil)
		requireAccepted(t, session)

		server.OnBody(drop)
		assert.Equal(t, unanswered, send(t, session, testMessage()).Outcome)
		assert.Equal(t, 2, server.Count())
	})
}

func TestSendGivesUpWhenItsContextEnds(t *testing.T) {
	eachEncryption(t, func(t *testing.T, server *smtptest.Server) {
		t.Helper()

		session := sessionTo(t, server)

		for outcome, setHook := range map[mail.Outcome]func(func(string) error){
			notSent: server.OnRecipient, unanswered: server.OnBody,
		} {
			ctx, cancel := context.WithCancel(t.Context())

			setHook(func(string) error {
				cancel()
				<-t.Context().Done()

				return nil
			})

			require.NoError(t, session.Ready(ctx))
			assert.Equal(t, outcome, session.Send(ctx, testMessage()).Outcome)
			setHook(nil)
		}

		assert.Equal(t, 1, server.Count())
	})
}

// resumedContext is the context of a process that froze: after so many checks its deadline has passed, but no
// timer has fired.
type resumedContext struct {
	context.Context

	checks atomic.Int32
}

func (c *resumedContext) Deadline() (time.Time, bool) {
	if c.checks.Add(-1) < 0 {
		return time.Now().Add(-time.Second), true
	}

	return time.Now().Add(time.Minute), true
}

// The freeze is moved along, one write at a time, until it comes too late to stop the mail.
func TestNothingIsWrittenPastTheDeadline(t *testing.T) {
	eachEncryption(t, func(t *testing.T, server *smtptest.Server) {
		t.Helper()

		var stops []string

		for checks := int32(0); ; checks++ {
			ctx := &resumedContext{Context: t.Context()}
			ctx.checks.Store(checks)

			session := sessionTo(t, server)
			require.NoError(t, session.Ready(t.Context()))

			receipt := session.Send(ctx, testMessage())
			if receipt.Outcome == accepted {
				break
			}

			session.Close()
			requireAllClosed(t, server)
			require.Zero(t, server.Count())
			require.Contains(t, receipt.Cause, "context deadline exceeded")

			step := strings.TrimPrefix(strings.TrimSuffix(receipt.Cause, "context deadline exceeded"), "the connection to the mail server failed at ")
			stops = append(stops, step+string(receipt.Outcome))
		}

		assert.Equal(t, []string{
			"not_sent", "MAIL: not_sent", "RCPT: not_sent", "DATA: not_sent", "the body: not_sent", "the end of the body: unknown",
		}, stops)
	})
}
