//go:build e2e

package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// postfixMain is as strict as an office's mail server may be. It takes mail only for the known people of two domains,
// and its only way out leads to the test's mailbox. It borrows two accounts that every Debian has.
const postfixMain = `compatibility_level = 3.6
queue_directory = FOLDER/queue
data_directory = FOLDER/data
meta_directory = FOLDER
daemon_directory = PACKAGE/usr/lib/postfix/sbin
shlib_directory = no
import_environment = MAIL_CONFIG MAIL_LOGTAG LD_LIBRARY_PATH
maillog_file = /dev/stdout
mail_owner = mail
setgid_group = daemon

myhostname = posta.sirket.example
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks =
mydestination =
alias_maps =
local_recipient_maps =
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
default_transport = error:this server relays nowhere
relay_domains = sirket.example yonetim.example
relay_transport = smtp:MAILBOX
relay_recipient_maps = inline:{KNOWN}

strict_rfc821_envelopes = yes
smtpd_forbid_bare_newline = reject
smtpd_helo_required = yes
smtpd_helo_restrictions = reject_invalid_helo_hostname reject_non_fqdn_helo_hostname
smtpd_sender_restrictions = reject_non_fqdn_sender
smtpd_relay_restrictions = reject_non_fqdn_recipient reject_unauth_destination
smtpd_data_restrictions = reject_unauth_pipelining
smtpd_recipient_restrictions = RESTRICTIONS
`

const postfixMaster = `ADDRESS inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
smtp unix - - n - - smtp
error unix - - n - - error
retry unix - - n - - error
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
`

// startPostfix returns the address of a Postfix that knows those addresses, and passes their mail on to the mailbox.
func startPostfix(t *testing.T, mailbox *mailpit, known []string, recipientRestrictions string) string {
	t.Helper()

	unpacked, err := filepath.Abs("../.tools/postfix")
	require.NoError(t, err)
	require.DirExists(t, unpacked, "make e2e unpacks Postfix")

	folder, err := os.MkdirTemp("", "dakik-postfix-") //nolint:usetesting // The test's own folder is closed to Postfix's user.
	require.NoError(t, err)
	require.NoError(t, os.Chmod(folder, 0o755))
	t.Cleanup(func() { os.RemoveAll(folder) })

	address := freeAddress(t)
	host, port, _ := net.SplitHostPort(mailbox.address)
	fill := strings.NewReplacer("FOLDER", folder, "PACKAGE", unpacked, "ADDRESS", address, "MAILBOX", "["+host+"]:"+port,
		"KNOWN", strings.Join(known, "=OK ")+"=OK", "RESTRICTIONS", recipientRestrictions)

	for name, content := range map[string]string{"main.cf": postfixMain, "master.cf": postfixMaster} {
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, []byte(fill.Replace(content)), 0o644))

		// Postfix waits for a file that has only just changed.
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	}

	command := []string{"sh", "testdata/postfix.sh", unpacked, folder}
	if os.Geteuid() != 0 {
		command = append([]string{"sudo", "--non-interactive"}, command...)
	}

	running := launchProgram(t, []string{"PATH=/usr/bin:/bin"}, command[0], command[1:]...)
	t.Cleanup(func() { os.Remove(filepath.Join(folder, "main.cf")) })
	running.await("daemon started")

	return address
}
