package smtp_test

import (
	"context"
	"io"
	"net"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
)

// scriptedServer serves one connection as no proper server would. It writes each reply as it stands, the first unasked and
// the others after a command or a body. Then it disconnects, or with stayConnected waits for the client to.
func scriptedServer(t *testing.T, stayConnected bool, replies ...string) (url string) {
	t.Helper()

	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)

	t.Cleanup(func() { _ = listener.Close() })

	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()

		text := textproto.NewConn(conn)

		for i, reply := range replies {
			if i > 0 && strings.HasPrefix(replies[i-1], "354") {
				_, _ = text.ReadDotBytes()
			} else if i > 0 {
				_, _ = text.ReadLine()
			}

			_, _ = io.WriteString(conn, reply)
		}

		if stayConnected {
			_, _ = io.Copy(io.Discard, conn)
		}
	}()

	return "smtp://" + listener.Addr().String() + "?tls=none"
}

const (
	welcome = "220 hello\r\n"
	okay    = "250 ok\r\n"
	goAhead = "354 go ahead\r\n"
)

func TestServersThatBreakTheProtocol(t *testing.T) {
	for name, test := range map[string]struct {
		replies []string
		outcome mail.Outcome
	}{
		"hangs up after accepting":     {[]string{okay, okay, goAhead, okay}, accepted},
		"says goodbye after accepting": {[]string{okay, okay, goAhead, okay + "421 bye\r\n"}, accepted},
		"accepts with another code":    {[]string{okay, okay, goAhead, "251 forwarding\r\n"}, accepted},
		"will forward":                 {[]string{okay, "251 forwarding\r\n", goAhead, okay}, accepted},
		"sends no code after the body": {[]string{okay, okay, goAhead, "s3cret\r\n"}, unanswered},
		"asks for more after the body": {[]string{okay, okay, goAhead, goAhead}, unanswered},
		"breaks off a reply":           {[]string{okay, okay, goAhead, "250-ok\r\n"}, unanswered},
		"never ends a reply":           {[]string{okay, okay, goAhead, strings.Repeat("250-s3cret\r\n", 200_000) + okay}, unanswered},
		"refuses the sender's mailbox": {[]string{"550 5.1.1 s3cret\r\n"}, notSent},
		"refuses DATA":                 {[]string{okay, okay, "554 5.5.1 s3cret\r\n"}, notSent},
		"answers DATA with 250":        {[]string{okay, okay, okay}, notSent},
		"hangs up before DATA":         {[]string{okay, okay}, notSent},
	} {
		t.Run(name, func(t *testing.T) {
			url := scriptedServer(t, false, append([]string{welcome, okay}, test.replies...)...)

			receipt := send(t, newSession(t, smtp.Config{URL: url}), testMessage())
			assert.Equal(t, test.outcome, receipt.Outcome, receipt.Reply)
			assert.NotContains(t, receipt.Cause, secret)
		})
	}
}

func TestADropInTheMiddleOfTheBody(t *testing.T) {
	message := testMessage()
	message.Text = strings.Repeat("More than a socket holds.\n", 500_000)

	receipt := send(t, newSession(t, smtp.Config{URL: scriptedServer(t, false, welcome, okay, okay, okay, goAhead)}), message)
	assert.Equal(t, notSent, receipt.Outcome)
	assert.Contains(t, receipt.Cause, "at the body")
}

func TestASilentServer(t *testing.T) {
	session := newSession(t, smtp.Config{URL: scriptedServer(t, true, welcome), Timeout: 50 * time.Millisecond})
	require.ErrorIs(t, session.Ready(t.Context()), context.DeadlineExceeded)

	session = newSession(t, smtp.Config{URL: scriptedServer(t, true, welcome, okay)})
	require.NoError(t, session.Ready(t.Context()))

	start := time.Now()

	session.Close()
	assert.Less(t, time.Since(start), 5*time.Second)
}
