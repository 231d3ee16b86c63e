//go:build upgrade

package upgrade

import (
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

// timerDelay is long enough for the released server to stop first on a busy machine.
const timerDelay = 20 * time.Second

var (
	servingLine  = regexp.MustCompile(`serving at (\S+)\n`)
	adminKeyLine = regexp.MustCompile(`DAKIK_API_KEY=(\S+)\n`)
)

// deployment is one data folder and one mail server, served first by the released binary and then by today's.
type deployment struct {
	// Client calls whichever server is running, as an admin.
	*client.Client

	url, adminKey, dataDir string
	server                 *process
	mailbox                *smtptest.Server
	commands               *commandLog
	taskHandlers           []string
	firstTimer             time.Time
	upgraded               atomic.Bool
}

func startReleased(t *testing.T) *deployment {
	t.Helper()

	d := &deployment{dataDir: t.TempDir(), mailbox: smtptest.Start(t)}
	d.startServer(t, releasedBin)

	return d
}

// upgrade stops the released server, and starts today's with the same flags.
func (d *deployment) upgrade(t *testing.T) {
	t.Helper()

	d.server.stop(t)

	if !d.firstTimer.IsZero() {
		require.Positive(t, time.Until(d.firstTimer), "the released server outlasted timerDelay, so it may have fired a timer itself")
	}

	d.upgraded.Store(true)
	d.startServer(t, todaysBin)
}

// startTimer returns the delay for a timer that the released server is to set and today's is to fire.
func (d *deployment) startTimer() time.Duration {
	if d.firstTimer.IsZero() {
		d.firstTimer = time.Now().Add(timerDelay)
	}

	return timerDelay
}

// The mail's duties also run at start-up and after each decision, so a long tick only keeps them from running in between.
func (d *deployment) startServer(t *testing.T, bin string) {
	t.Helper()

	d.server = startProcess(t, nil, filepath.Join(bin, "dakik"), "serve", "--listen", "127.0.0.1:0", "--data-dir", d.dataDir,
		"--smtp-url", d.mailbox.URL, "--mail-from", "hr@example.org", "--notification-tick", "1h")
	d.connect(t)
}

// connect waits until the server that has been started serves, and opens a gateway's stream to it.
func (d *deployment) connect(t *testing.T) {
	t.Helper()

	d.url = d.waitForOutput(t, servingLine)

	if d.adminKey == "" {
		d.adminKey = d.waitForOutput(t, adminKeyLine)
	}

	d.Client = d.dial(t, d.adminKey)
	d.commands = receiveCommands(t, d.Client)
}

func (d *deployment) waitForOutput(t *testing.T, pattern *regexp.Regexp) string {
	t.Helper()

	waitUntil(t, "the server prints "+pattern.String(), func() bool {
		require.False(t, d.server.hasExited(), "the server has exited")

		return pattern.MatchString(d.server.stdout.String())
	})

	return pattern.FindStringSubmatch(d.server.stdout.String())[1]
}

func (d *deployment) dial(t *testing.T, key string) *client.Client {
	t.Helper()

	dialled, err := client.Dial(client.Config{URL: d.url, APIKey: key})
	require.NoError(t, err)

	return dialled
}

// requireNoMoreWork fails on any command or task that no scenario took, such as a repeat.
func (d *deployment) requireNoMoreWork(t *testing.T) {
	t.Helper()

	d.requireNoMoreCommands(t)
	d.requireNoMoreTasks(t)
}
