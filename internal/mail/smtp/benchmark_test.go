package smtp_test

import (
	"net/smtp"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func BenchmarkSession(b *testing.B) {
	session := sessionTo(b, smtptest.Start(b))

	for b.Loop() {
		requireAccepted(b, session)
	}
}

// BenchmarkBareLoop sends the same mail, already rendered, with net/smtp.
func BenchmarkBareLoop(b *testing.B) {
	server := smtptest.Start(b)
	requireAccepted(b, sessionTo(b, server))

	message, content := testMessage(), server.Mails()[0].Raw

	address, err := url.Parse(server.URL)
	require.NoError(b, err)

	client, err := smtp.Dial(address.Host)
	require.NoError(b, err)

	defer client.Close()

	for b.Loop() {
		require.NoError(b, client.Mail(message.From.Address))
		require.NoError(b, client.Rcpt(message.To.Address))

		body, err := client.Data()
		require.NoError(b, err)

		_, err = body.Write(content)
		require.NoError(b, err)
		require.NoError(b, body.Close())
	}
}
