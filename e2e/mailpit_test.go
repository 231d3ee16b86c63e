//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/mail"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// mailpit is a real mail server that keeps everything, a second copy of a Message-ID too.
type mailpit struct {
	t *testing.T
	// address takes SMTP.
	address string
	api     string
	process *process
}

// receivedMail is a mail as Mailpit has parsed it.
type receivedMail struct {
	ID, MessageID, Subject string
	// Bcc holds whoever is on the envelope and not in the headers.
	To, Bcc []mail.Address
	// Username is the sender's login.
	Username string
	// The rest comes only from open.
	Text, HTML      string
	From            mail.Address
	ReplyTo         []mail.Address
	Inline          []struct{ PartID, ContentID string }
	ListUnsubscribe struct {
		Links      []string
		HeaderPost string
	}
}

func startMailpit(t *testing.T, args ...string) *mailpit {
	t.Helper()

	path, err := exec.LookPath("mailpit")
	require.NoError(t, err, "make e2e installs Mailpit")

	web := freeAddress(t)
	m := &mailpit{t: t, address: freeAddress(t), api: "http://" + web + "/api/v1"}

	// It gets no variables, since a developer's own could make it relay.
	m.process = launchProgram(t, []string{}, path, append(args, "--smtp", m.address, "--listen", web, "--disable-version-check", "--smtp-disable-rdns",
		"--max", "0", "--database", filepath.Join(t.TempDir(), "mailpit.db"))...)

	for _, address := range []string{web, m.address} {
		require.Eventually(t, func() bool { return accepts(t, address) }, waitTimeout, 10*time.Millisecond)
	}

	return m
}

// freeAddress is needed because Mailpit does not say which port it got for port 0.
func freeAddress(t *testing.T) string {
	t.Helper()

	port := listen(t)
	defer port.Close()

	return port.Addr().String()
}

func listen(t *testing.T) net.Listener {
	t.Helper()

	port, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)

	return port
}

func accepts(t *testing.T, address string) bool {
	t.Helper()

	connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)

	return err == nil && connection.Close() == nil
}

func (m *mailpit) mails() []receivedMail {
	m.t.Helper()

	var listed struct{ Messages []receivedMail }

	m.read("/messages?limit=5000", &listed)

	return listed.Messages
}

// open waits for a mail with that subject, and returns it whole.
func (m *mailpit) open(subject string) (found receivedMail) {
	m.t.Helper()

	require.Eventually(m.t, func() bool {
		for _, found = range m.mails() {
			if strings.Contains(found.Subject, subject) {
				return true
			}
		}

		return false
	}, waitTimeout, 50*time.Millisecond, subject)

	m.read("/message/"+found.ID, &found)

	return found
}

func (m *mailpit) read(path string, into any) {
	m.t.Helper()

	status, body := fetch(m.t, m.api+path)
	require.Equal(m.t, http.StatusOK, status)
	require.NoError(m.t, json.Unmarshal(body, into))
}

func fetch(t *testing.T, address string) (status int, body []byte) {
	t.Helper()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)

	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)

	defer response.Body.Close()

	body, err = io.ReadAll(response.Body)
	require.NoError(t, err)

	return response.StatusCode, body
}
