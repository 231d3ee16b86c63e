package smtp_test

import (
	"bytes"
	netmail "net/mail"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func FuzzNamesStayText(f *testing.F) {
	for _, name := range []string{
		"", "Ali", `Ali "Can" Öz`, `Ali "Can" Oz`, "Oz, Ali", `Oz\Ali\`, `Öz\Ali\`, "Ali <ali@example.com>", "Ali (BT)",
		"Çağrı İĞÜŞÖ ığüşöç", "=?utf-8?q?Patron?=", "Ş =?utf-8?b?UGF0cm9u?=", " two  spaces ", "%s 100%",
		"Ali\r\nBcc: all@example.org\r\n.\r\n", strings.Repeat("a", 2000), strings.Repeat("aş🎂", 200),
	} {
		f.Add(name)
	}

	f.Fuzz(func(t *testing.T, name string) {
		name = strings.ToValidUTF8(name, "?")

		message := testMessage()
		message.From.Name, message.To.Name, message.Subject = name, name, name

		server := smtptest.Start(t)
		require.Equal(t, accepted, send(t, sessionTo(t, server), message).Outcome)

		arrived := server.Mails()[0]
		assert.Equal(t, name, arrived.Subject)
		assert.Equal(t, message.Text, arrived.Text)

		parsed, err := netmail.ReadMessage(bytes.NewReader(arrived.Raw))
		require.NoError(t, err)

		for header, address := range map[string]mail.Address{"From": message.From, "To": message.To} {
			addresses, err := parsed.Header.AddressList(header)
			require.NoError(t, err)
			assert.Equal(t, []*mail.Address{&address}, addresses)
		}

		date, err := parsed.Header.Date()
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now(), date, time.Minute)

		assert.Equal(t, "auto-generated", parsed.Header.Get("Auto-Submitted"))
		assert.Contains(t, parsed.Header.Get("Content-Type"), "multipart/alternative")
		assert.Len(t, parsed.Header, 8)

		for line := range strings.SplitSeq(string(arrived.Raw), "\r\n") {
			assert.LessOrEqual(t, len(line), 998)
			assert.False(t, strings.ContainsFunc(line, func(char rune) bool { return char < ' ' || char > '~' }), line)
		}
	})
}

func TestNothingCanBreakOutOfACommandOrAHeader(t *testing.T) {
	server := smtptest.Start(t)
	session := sessionTo(t, server)

	for _, corrupt := range []func(*mail.Message){
		func(m *mail.Message) { m.To.Address = "a@example.org>\r\nRCPT TO:<b@example.org" },
		func(m *mail.Message) { m.To.Address = "a@example.org> NOTIFY=NEVER" },
		func(m *mail.Message) { m.From.Address = "" },
		func(m *mail.Message) { m.ReplyTo = "a@example.org\r\nBcc: b@example.org" },
		func(m *mail.Message) { m.OptOutURL = "https://example.org/" + strings.Repeat("a", 1000) },
		func(m *mail.Message) { m.MessageID = "<1@example.org>\r\nBcc: <b@example.org>" },
	} {
		message := testMessage()
		corrupt(&message)
		assert.Equal(t, notSent, send(t, session, message).Outcome)
	}

	assert.Zero(t, server.Count())
}
