//go:build e2e

package e2e

import (
	"net"
	"net/smtp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// addresses are the approver's, and those of the people who are to be mailed.
func (d *day) addresses() []string {
	return append(list.Map(d.people[:len(d.people)-leftOut], func(person map[string]string) string { return person["email"] }), approver)
}

func (d *day) recipients(through *server) []*notificationv1.Recipient {
	d.t.Helper()

	listed, err := through.Notification.ListRecipients(d.t.Context(), &notificationv1.ListRecipientsRequest{Date: d.date, PageSize: 1000})
	require.NoError(d.t, err)

	return listed.GetRecipients()
}

// awaitCount is needed behind Postfix, which accepts a mail before it passes it on.
func (m *mailpit) awaitCount(count int) []receivedMail {
	m.t.Helper()
	require.Eventually(m.t, func() bool { return len(m.mails()) >= count }, waitTimeout, 50*time.Millisecond)

	return m.mails()
}

func TestPostfixIsStrictAndRelaysNowhere(t *testing.T) {
	t.Parallel()

	address := startPostfix(t, startMailpit(t), []string{approver}, "")

	for _, tried := range []struct{ hello, from, to, refusal string }{
		{"dakik-1", approver, approver, "Helo command rejected: need fully-qualified hostname"},
		{"dakik..example", approver, approver, "Helo command rejected: Invalid name"},
		{"dakik.example", "ik@yonetim", approver, "Sender address rejected: need fully-qualified address"},
		{"dakik.example", approver, "ik@yonetim", "Recipient address rejected: need fully-qualified address"},
		{"dakik.example", approver, "calisan@disarida.example", "Relay access denied"},
	} {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		require.NoError(t, err)
		require.NoError(t, connection.SetDeadline(time.Now().Add(waitTimeout)))

		session, err := smtp.NewClient(connection, "")
		require.NoError(t, err)
		require.NoError(t, session.Hello(tried.hello))
		require.NoError(t, session.Mail(tried.from))
		require.ErrorContains(t, session.Rcpt(tried.to), tried.refusal)
		require.NoError(t, session.Quit())
	}
}

func TestADayGoesThroughAStrictPostfix(t *testing.T) {
	t.Parallel()

	mailbox, today := startMailpit(t), newDay(t, 20)
	only := launchServer(t, today.flags(withoutTLS(startPostfix(t, mailbox, today.addresses(), "")), "--data-dir", t.TempDir())...).ready()

	today.begin(only)

	result := today.requireSentOnce(func() []receivedMail { return mailbox.awaitCount(1 + 20) }, only)
	require.EqualValues(t, 20, result.run.GetCounts().GetSent())
	require.Equal(t, 1, result.toApprover)
}

func TestThoseWhomPostfixRefusesAreRejectedAndTheApproverIsTold(t *testing.T) {
	t.Parallel()

	// The first is refused before any other greeting has shown that the sender is welcome.
	const denied, stranger = "calisan1@sirket.example", "calisan4@sirket.example"

	mailbox, today := startMailpit(t), newDay(t, 7)
	known := slices.DeleteFunc(today.addresses(), func(address string) bool { return address == stranger })
	address := startPostfix(t, mailbox, known, "check_recipient_access inline:{"+denied+"=REJECT}")
	only := launchServer(t, today.flags(withoutTLS(address), "--data-dir", t.TempDir())...).ready()

	today.enable(only, "--language", "english")
	today.await(only, notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL)
	today.command(only, adminKey, "approve", today.date)
	require.Equal(t, notificationv1.RunStage_RUN_STAGE_PARTLY_SENT, today.await(only, notificationv1.RunStatus_RUN_STATUS_SENT).GetStage())

	require.Regexp(t, denied+` .* 554 5\.7\.1 .*Access denied\n.*`+stranger+` .* 550 5\.1\.1 .*User unknown`,
		today.command(only, adminKey, "recipients", "--status", "rejected"))
	require.Contains(t, today.command(only, adminKey, "get"), "5 sent, 2 rejected")

	// The newest comes first.
	told := toApprover(mailbox.awaitCount(5 + 2))
	require.Len(t, told, 2)
	require.Len(t, mailbox.mails(), 5+2)

	notice := mailbox.open(told[0].Subject)
	require.Regexp(t, `(?is)sent: 5\b.*(rejected|refused)[^:]*: 2\b`, notice.Text)
	require.NotRegexp(t, "Çağrı|calisan", notice.Text+notice.HTML)
}

func TestWhenPostfixRefusesEverybodyNobodyIsGivenUp(t *testing.T) {
	t.Parallel()

	// Both answer 554 5.7.1, and only the first says that the sender is the cause.
	for refusal, restriction := range map[string]string{
		"Sender address rejected":    "check_sender_access inline:{" + approver + "=REJECT}",
		"Recipient address rejected": "reject",
	} {
		t.Run(refusal, func(t *testing.T) {
			t.Parallel()

			mailbox, today, data := startMailpit(t), newDay(t, 3), t.TempDir()
			address := startPostfix(t, mailbox, today.addresses(), "check_recipient_access inline:{"+approver+"=OK} "+restriction)
			refused := launchServer(t, today.flags(withoutTLS(address), "--data-dir", data)...).ready()

			today.begin(refused)
			require.Eventually(t, func() bool {
				return !slices.ContainsFunc(today.recipients(refused)[:3], func(person *notificationv1.Recipient) bool { return person.GetAttempts() < 2 })
			}, waitTimeout, 50*time.Millisecond, "everybody is tried again")

			require.Zero(t, today.await(refused, notificationv1.RunStatus_RUN_STATUS_APPROVED).GetCounts().GetRejected())
			require.Regexp(t, `FAILING MAIL DUTY.*\ndeliver .*554`, today.command(refused, adminKey, "settings"))
			require.Contains(t, today.command(refused, adminKey, "recipients"), refusal)

			refused.signal(syscall.SIGTERM)
			require.NoError(t, refused.wait())

			// Once the mail server is put right, nobody has to do anything.
			welcome := launchServer(t, today.flags(withoutTLS(mailbox.address), "--data-dir", data)...).ready()
			require.EqualValues(t, 3, today.requireSentOnce(mailbox.mails, welcome, refused).run.GetCounts().GetSent())
		})
	}
}
