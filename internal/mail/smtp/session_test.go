package smtp_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

// secret stands for all that an error must not quote.
const secret = "s3cret"

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func testMessage() mail.Message {
	return mail.Message{
		From:      mail.Address{Name: "İnsan Kaynakları", Address: "ik@example.org"},
		To:        mail.Address{Name: "Ayşe Yılmaz", Address: "ayse@example.org"},
		MessageID: "<1@example.org>",
		Subject:   "İyi ki doğdun",
		Text:      "Sevgili Ayşe,\n.\n..nice yıllara!\n",
		HTML:      "<p>Sevgili Ayşe</p>",
	}
}

func newSession(tb testing.TB, config smtp.Config) mail.Session {
	tb.Helper()

	mailer, err := smtp.New(config)
	require.NoError(tb, err)

	session := mailer.Session()
	tb.Cleanup(session.Close)

	return session
}

func sessionTo(tb testing.TB, server *smtptest.Server) mail.Session {
	tb.Helper()

	return newSession(tb, smtp.Config{URL: server.URL, RootCAs: server.RootCAs})
}

func send(tb testing.TB, session mail.Session, message mail.Message) mail.Receipt {
	tb.Helper()
	require.NoError(tb, session.Ready(tb.Context()))

	return session.Send(tb.Context(), message)
}

func requireAccepted(tb testing.TB, session mail.Session) {
	tb.Helper()

	receipt := send(tb, session, testMessage())
	require.Equal(tb, mail.Accepted, receipt.Outcome, receipt.Reply)
}

func requireAllClosed(t *testing.T, server *smtptest.Server) {
	t.Helper()
	require.Eventually(t, func() bool { return server.Open() == 0 }, 5*time.Second, time.Millisecond)
}

func eachEncryption(t *testing.T, test func(t *testing.T, server *smtptest.Server)) {
	t.Helper()

	for name, encryption := range map[string]smtptest.TLS{
		"no TLS": smtptest.NoTLS, "STARTTLS": smtptest.StartTLS, "implicit TLS": smtptest.ImplicitTLS,
	} {
		t.Run(name, func(t *testing.T) { test(t, smtptest.StartWith(t, smtptest.Options{TLS: encryption})) })
	}
}

func TestMailsShareAConnection(t *testing.T) {
	eachEncryption(t, func(t *testing.T, server *smtptest.Server) {
		t.Helper()

		session := sessionTo(t, server)

		for range 3 {
			assert.Equal(t, mail.Receipt{Outcome: mail.Accepted, Reply: "250 2.0.0 OK: queued"},
				send(t, session, testMessage()))
		}

		assert.Equal(t, 3, server.Count())
		assert.Equal(t, 1, server.Connections())

		sent, arrived := testMessage(), server.Mails()[0]
		assert.Equal(t, smtptest.Mail{
			To: sent.To.Address, Subject: sent.Subject, Text: sent.Text, HTML: sent.HTML, MessageID: sent.MessageID,
			Header: arrived.Header, Raw: arrived.Raw,
		}, arrived)

		session.Close()
		requireAllClosed(t, server)
	})
}

func TestReadyNoticesAClosedConnection(t *testing.T) {
	eachEncryption(t, func(t *testing.T, server *smtptest.Server) {
		t.Helper()

		session := sessionTo(t, server)
		requireAccepted(t, session)

		server.HangUp()
		require.Eventually(t, func() bool {
			return session.Ready(t.Context()) == nil && server.Connections() == 2
		}, 5*time.Second, time.Millisecond)

		server.SetDown(true)
		require.Eventually(t, func() bool { return session.Ready(t.Context()) != nil }, 5*time.Second, time.Millisecond)
		assert.Equal(t, mail.NotSent, session.Send(t.Context(), testMessage()).Outcome)

		server.SetDown(false)
		requireAccepted(t, session)
		assert.Equal(t, 2, server.Count())
	})
}

func TestALimitOfMailsPerConnectionFailsNobody(t *testing.T) {
	server := smtptest.StartWith(t, smtptest.Options{MailsPerConnection: 2})
	session := sessionTo(t, server)

	for range 5 {
		requireAccepted(t, session)
	}

	assert.Equal(t, 5, server.Count())
	assert.Equal(t, 3, server.Connections())
}

func TestARefusedSenderIsTriedOnOneNewConnection(t *testing.T) {
	server := smtptest.Start(t)
	session := sessionTo(t, server)
	requireAccepted(t, session)

	server.RequireLogin("dakik", secret)

	receipt := send(t, session, testMessage())
	assert.Equal(t, mail.NotSent, receipt.Outcome)
	assert.Equal(t, "the server answered MAIL with 530 5.7.0", receipt.Cause)
	assert.Equal(t, 2, server.Connections())
	requireAllClosed(t, server)
}

func TestTheRateIsSharedAndWaitedForOncePerMail(t *testing.T) {
	mailer, err := smtp.New(smtp.Config{URL: smtptest.Start(t).URL, RatePerMinute: 1})
	require.NoError(t, err)

	first, second := mailer.Session(), mailer.Session()
	defer first.Close()

	// A wait that would outlast its context fails at once.
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()

	require.NoError(t, first.Ready(ctx))
	require.NoError(t, first.Ready(ctx))
	require.ErrorContains(t, second.Ready(ctx), "--mail-rate")

	first.Send(ctx, testMessage())
	require.ErrorContains(t, first.Ready(ctx), "--mail-rate")
}

// The fake clock stands still while the session waits for the network, so only the wait for the rate takes time.
func TestTheTimeoutLeavesOutTheWaitForTheRate(t *testing.T) {
	server := smtptest.Start(t)

	synctest.Test(t, func(t *testing.T) {
		session := newSession(t, smtp.Config{URL: server.URL, RatePerMinute: 1, Timeout: 30 * time.Second})
		start := time.Now()

		requireAccepted(t, session)
		requireAccepted(t, session)
		assert.Equal(t, time.Minute, time.Since(start).Round(time.Second))
	})
}
