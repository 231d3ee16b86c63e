package demo_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/demo"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
)

func startFakeServices(t *testing.T) *demo.FakeServices {
	t.Helper()

	services, err := demo.StartFakeServices(t.Context())
	require.NoError(t, err)
	t.Cleanup(services.Close)

	return services
}

func readMailbox(t *testing.T, services *demo.FakeServices) string {
	t.Helper()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, services.MailboxURL, nil)
	require.NoError(t, err)

	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)

	defer response.Body.Close()

	require.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")

	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)

	return string(page)
}

func TestTheMailboxKeepsAMailsMarkupOutOfItsPage(t *testing.T) {
	t.Parallel()

	services := startFakeServices(t)
	require.Contains(t, readMailbox(t, services), "Nothing has arrived")

	mailer, err := smtp.New(smtp.Config{URL: services.SMTPURL})
	require.NoError(t, err)

	session := mailer.Session()
	defer session.Close()

	someone := mail.Address{Address: "someone@farm.example"}

	require.NoError(t, session.Ready(t.Context()))
	require.Equal(t, mail.Accepted, session.Send(t.Context(), mail.Message{
		From: someone, To: someone, MessageID: "<1@farm.example>",
		Subject: "<script>ş", Text: "</pre><script>ğ", HTML: `"></iframe><script>ı`,
	}).Outcome)

	page := readMailbox(t, services)
	require.NotContains(t, page, "<script>")
	require.Contains(t, page, "&lt;script&gt;ş")
	require.Contains(t, page, "<pre>&lt;/pre&gt;&lt;script&gt;ğ")
	require.Regexp(t, `<iframe sandbox [^>]*srcdoc="&#34;&gt;&lt;/iframe&gt;&lt;script&gt;ı`, page)
}
