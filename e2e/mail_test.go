//go:build e2e

package e2e

import (
	"bytes"
	"mime"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

func TestAPersonApprovesTheMailWhichGoesOverSTARTTLSWithALogin(t *testing.T) {
	t.Parallel()

	const password = "the-password-of-the-mail-server"

	_, certificate := dakiktest.LoopbackCertificate(t)
	logins := filepath.Join(t.TempDir(), "logins")
	require.NoError(t, os.WriteFile(logins, []byte("dakik:"+password), 0o600))

	mailbox := startMailpit(t, "--smtp-tls-cert", certificate, "--smtp-tls-key", certificate, "--smtp-require-starttls", "--smtp-auth-file", logins)
	today := newDay(t, 5)
	only := launchServerWith(t, []string{"SSL_CERT_FILE=" + certificate},
		today.flags("smtp://dakik:"+password+"@"+mailbox.address, "--data-dir", t.TempDir())...).ready()

	today.enable(only)
	today.await(only, notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL)

	request := mailbox.open("onay")
	require.Equal(t, "dakik", request.Username)
	require.Regexp(t, `: 5\s+.*: 3\s`, request.Text)
	require.NotRegexp(t, "Çağrı|calisan", request.Text+request.HTML)

	// A mail scanner opens the link.
	link := regexp.MustCompile(regexp.QuoteMeta(only.url) + `\S+`).FindString(request.Text)
	require.Contains(t, link, today.date)
	fetch(t, link)

	require.Contains(t, today.command(only, adminKey, "get"), "pending-approval")
	require.Len(t, mailbox.mails(), 1)

	key, err := only.Admin.CreateApiKey(t.Context(), &adminv1.CreateApiKeyRequest{Name: "Gül", Roles: []apiv1.Role{apiv1.Role_ROLE_APPROVER}})
	require.NoError(t, err)
	today.command(only, key.GetSecret(), "approve", today.date)

	result := today.requireSentOnce(mailbox.mails, only)
	require.Equal(t, "Gül", result.run.GetApprovedBy())
	require.EqualValues(t, 5, result.run.GetCounts().GetSent())
	require.Equal(t, 1, result.toApprover)
	require.NotContains(t, only.printed(), password)
	require.NotContains(t, only.printed(), staffToken)

	greeting := mailbox.open("Doğum gününüz kutlu olsun, Çağrı İnce Şükrüoğlu 002!")
	for _, part := range []string{greeting.Text, greeting.HTML} {
		require.Contains(t, part, "Sayın Çağrı İnce Şükrüoğlu 002,")
		require.Contains(t, part, "İyi ki aramızdasınız.")
	}
}

func TestTheMailApprovesItselfAndTheApproverIsTold(t *testing.T) {
	t.Parallel()

	mailbox, today := startMailpit(t), newDay(t, 5)
	only := launchServer(t, today.flags(withoutTLS(mailbox.address), "--data-dir", t.TempDir())...).ready()

	today.enable(only, "--auto-approve", "--language", "english")
	mailbox.open("auto-approve was switched on")
	mailbox.open("for your information")

	result := today.requireSentOnce(mailbox.mails, only)
	require.True(t, result.run.GetAutoApproved())
	require.EqualValues(t, 5, result.run.GetCounts().GetSent())
	require.Equal(t, 2, result.toApprover)
}

func TestADryRunWritesFilesAndSendsNothing(t *testing.T) {
	t.Parallel()

	mailbox, today, folder := startMailpit(t), newDay(t, 5), t.TempDir()
	only := launchServer(t, today.flags(withoutTLS(mailbox.address), "--data-dir", t.TempDir(), "--mail-dry-run", folder)...).ready()

	today.begin(only)
	today.await(only, notificationv1.RunStatus_RUN_STATUS_SENT)
	require.Equal(t, 5, strings.Count(today.command(only, adminKey, "recipients"), "dry run: not sent"))

	result := today.requireSentOnce(func() []receivedMail { return readFolder(t, folder) }, only)
	require.True(t, result.run.GetDryRun())
	require.Equal(t, 5, result.greeted)
	require.Equal(t, 1, result.toApprover)
	require.Empty(t, mailbox.mails())
}

func readFolder(t *testing.T, folder string) (mails []receivedMail) {
	t.Helper()

	paths, err := filepath.Glob(filepath.Join(folder, "*.eml"))
	require.NoError(t, err)

	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)

		message, err := mail.ReadMessage(bytes.NewReader(content))
		require.NoError(t, err)

		to, err := mail.ParseAddress(message.Header.Get("To"))
		require.NoError(t, err)

		subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
		require.NoError(t, err)

		mails = append(mails, receivedMail{To: []mail.Address{*to}, Subject: subject, MessageID: strings.Trim(message.Header.Get("Message-ID"), "<>")})
	}

	return mails
}
