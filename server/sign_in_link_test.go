package server_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/notification/staff"
)

const approverEmail = "chief@example.org"

var mailedLink = regexp.MustCompile(`(?m)^` + publicURL + `/sign-in/link#(\w+)$`)

// linkFixture is a server with a mail server and one approver. Its kill switch stops the daily mail.
type linkFixture struct {
	*dakiktest.Server

	t         *testing.T
	mailbox   *smtptest.Server
	log       syncBuffer
	sentinels int
}

func newLinkFixture(t *testing.T, adjustments ...dakiktest.Adjustment) *linkFixture {
	t.Helper()
	t.Parallel()

	f := &linkFixture{t: t, mailbox: smtptest.Start(t)}

	mailer, err := smtp.New(smtp.Config{URL: f.mailbox.URL})
	require.NoError(t, err)

	f.Server = dakiktest.Start(t, append([]dakiktest.Adjustment{overHTTP, func(config *app.Config) {
		config.Logger = slog.New(slog.NewTextHandler(&f.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		config.Mail = notification.Setup{Mailer: mailer, From: mail.Address{Address: "dakik@example.org"}, SendTimeout: time.Minute}
	}}, adjustments...)...)
	f.addApprover(approverEmail)

	return f
}

func (f *linkFixture) addApprover(email string) {
	_, err := f.Notification.AddApprover(f.t.Context(), &notificationv1.AddApproverRequest{Email: email})
	require.NoError(f.t, err)
}

func (f *linkFixture) set(settings *notificationv1.Settings) {
	_, err := f.Notification.UpdateSettings(f.t.Context(), &notificationv1.UpdateSettingsRequest{Settings: settings})
	require.NoError(f.t, err)
}

func (b *browser) askForLink(email, returnTo string) {
	b.t.Helper()

	_, err := b.RequestSignInLink(b.t.Context(), &adminv1.RequestSignInLinkRequest{Email: email, ReturnTo: returnTo})
	require.NoError(b.t, err)
}

// awaitLinkRequests waits until the browser's replica has dealt with every request so far. It serves them in order, so the
// mail to a new approver comes last.
func (f *linkFixture) awaitLinkRequests(tab *browser) {
	f.sentinels++
	sentinel := fmt.Sprintf("sentinel%d@example.org", f.sentinels)

	f.addApprover(sentinel)
	tab.askForLink(sentinel, "")
	require.Eventually(f.t, func() bool { return len(f.inbox(sentinel)) > 0 }, time.Minute, time.Millisecond)
}

func (f *linkFixture) inbox(of string) (mails []smtptest.Mail) {
	for _, arrived := range f.mailbox.Mails() {
		if arrived.To == of {
			mails = append(mails, arrived)
		}
	}

	return mails
}

// link asks for a link, and returns the token in the approver's newest mail.
func (f *linkFixture) link(tab *browser, email, returnTo string) string {
	tab.askForLink(email, returnTo)
	f.awaitLinkRequests(tab)

	mails := f.inbox(approverEmail)
	require.NotEmpty(f.t, mails)

	return mailedLink.FindStringSubmatch(mails[len(mails)-1].Text)[1]
}

func TestAnApproverSignsInByLinkAndApprovesInTheirOwnName(t *testing.T) {
	people := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"name": "Ayşe", "email": "ayse@example.org"}]`)
	}))
	t.Cleanup(people.Close)

	source, err := staff.New(staff.Config{URL: people.URL + "/{date}"})
	require.NoError(t, err)

	f := newLinkFixture(t, func(config *app.Config) { config.Mail.Staff = source })
	f.set(&notificationv1.Settings{Enabled: new(true), AllowedDomains: []string{"example.org"}})

	_, err = f.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{})
	require.NoError(t, err)

	tab := newBrowser(t, f.Server)
	require.True(t, tab.state().GetLinkAvailable())

	token := f.link(tab, " Chief@Example.ORG\u00a0", "/mail/2027-03-01?tab=excluded")
	requireNotStored(t, f.Server, token)

	// Neither a scanner's visit nor a GET of the method uses the link up.
	fetch(t, f.Server, http.MethodGet, "/sign-in/link#"+token, "")
	require.Equal(t, http.StatusMethodNotAllowed, fetch(t, f.Server, http.MethodGet,
		adminv1connect.SignInServiceSignInWithLinkProcedure+`?encoding=json&message={"token":"`+token+`"}`, "").status)

	phone := newBrowser(t, f.StartReplica())

	signedIn, err := phone.SignInWithLink(t.Context(), &adminv1.SignInWithLinkRequest{Token: token})
	require.NoError(t, err)
	require.Equal(t, "/mail/2027-03-01?tab=excluded", signedIn.GetReturnTo())
	require.Equal(t, []apiv1.Role{approver}, signedIn.GetCaller().GetRoles())
	requireReason(t, phone.listJobs(), connect.CodePermissionDenied, apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING)

	approved, err := phone.Notification.ApproveRun(t.Context(), &notificationv1.ApproveRunRequest{Date: "2027-03-01"})
	require.NoError(t, err)
	require.Equal(t, approverEmail, approved.GetRun().GetApprovedBy())
	require.Equal(t, []string{"notification-approvers/1 ApproveRun", "notification-approvers/1 SignInWithLink"}, auditTrailOf(t, f.Server, approverEmail))

	requireReason(t, tab.click(token), connect.CodeUnauthenticated, linkInvalid)
	require.NotContains(t, f.log.String(), token)
}

func TestTheLinkIsMailedInEitherLanguageWhateverTheKillSwitchSays(t *testing.T) {
	f := newLinkFixture(t)
	tab := newBrowser(t, f.Server)

	for language, words := range map[notificationv1.Language][2]string{
		notificationv1.Language_LANGUAGE_TURKISH: {"Dakik giriş bağlantınız", "15 dakika geçerlidir"},
		notificationv1.Language_LANGUAGE_ENGLISH: {"Your link to sign in to Dakik", "for 15 minutes"},
	} {
		f.set(&notificationv1.Settings{Language: language})
		token := f.link(tab, approverEmail, "//other.example")

		mails := f.inbox(approverEmail)
		newest := mails[len(mails)-1]
		require.Equal(t, words[0], newest.Subject)
		require.Contains(t, newest.Text, words[1])
		require.Contains(t, newest.HTML, `href="`+publicURL+"/sign-in/link#"+token+`"`)

		signedIn, err := tab.SignInWithLink(t.Context(), &adminv1.SignInWithLinkRequest{Token: token})
		require.NoError(t, err)
		require.Equal(t, "/", signedIn.GetReturnTo())
	}
}

func TestOfManyClicksAtOnceOneSignsIn(t *testing.T) {
	f := newLinkFixture(t)
	servers := []*dakiktest.Server{f.Server, f.StartReplica()}
	token := f.link(newBrowser(t, f.Server), approverEmail, "")

	var (
		clicks   sync.WaitGroup
		admitted atomic.Int32
	)

	for i := range 12 {
		tab := newBrowser(t, servers[i%2])

		clicks.Go(func() {
			if err := tab.click(token); err == nil {
				admitted.Add(1)
			} else {
				assert.Equal(t, linkInvalid, client.Reason(err), err)
			}
		})
	}

	clicks.Wait()
	require.EqualValues(t, 1, admitted.Load())
}

func TestLinksAreLimitedAcrossReplicasAndExpire(t *testing.T) {
	f := newLinkFixture(t)
	tabs := []*browser{newBrowser(t, f.Server), newBrowser(t, f.StartReplica())}

	var tokens []string
	for i := range 6 {
		tokens = append(tokens, f.link(tabs[i%2], approverEmail, ""))
	}

	require.Len(t, f.inbox(approverEmail), 3)

	// The limit locks nobody out: the links that count towards it still work.
	f.Clock.Advance(auth.LinkLifetime - time.Second)
	require.NoError(t, tabs[0].click(tokens[0]))

	f.Clock.Advance(time.Second)
	requireReason(t, tabs[0].click(tokens[1]), connect.CodeUnauthenticated, linkInvalid)
	require.Equal(t, approverEmail, tabs[0].name())
	require.NoError(t, tabs[1].click(f.link(tabs[1], approverEmail, "")))
}

func TestNoAnswerTellsWhoIsAnApproverOrWaitsForTheMail(t *testing.T) {
	f := newLinkFixture(t)

	release := make(chan struct{})
	f.mailbox.OnRecipient(func(string) error {
		<-release

		return nil
	})

	ask := func(email string) httpResponse {
		got := fetch(t, f.Server, http.MethodPost, adminv1connect.SignInServiceRequestSignInLinkProcedure,
			`{"email": "`+email+`"}`, "Content-Type", "application/json")
		got.header.Del("Date")

		return got
	}

	// That is more than the limit, and more than the queue has room for, while the mail server hangs.
	for i := range 120 {
		assert.Equal(t, ask(fmt.Sprintf("stranger%d@example.org", i)), ask(approverEmail))
	}

	assert.Equal(t, http.StatusOK, ask(approverEmail).status)
	assert.Contains(t, ask("chief").body, "has no @")

	close(release)
	f.awaitLinkRequests(newBrowser(t, f.Server))
	require.Len(t, f.inbox(approverEmail), 2)
	require.Equal(t, 3, f.mailbox.Count())
}

func TestALinkThatWasNotSentDoesNotCountTowardsTheLimit(t *testing.T) {
	f := newLinkFixture(t)
	tab := newBrowser(t, f.Server)

	f.mailbox.OnRecipient(func(to string) error {
		if to == approverEmail {
			return smtptest.Reply(451, "4.3.0", "try later, "+to)
		}

		return nil
	})

	for range 3 {
		tab.askForLink(approverEmail, "")
		f.awaitLinkRequests(tab)
	}

	require.Contains(t, f.log.String(), "a sign-in link was not mailed")
	require.NotContains(t, f.log.String(), approverEmail)

	f.mailbox.OnRecipient(nil)
	require.NoError(t, tab.click(f.link(tab, approverEmail, "")))
}

func TestRemovingAnApproverSignsThemOutForGood(t *testing.T) {
	f := newLinkFixture(t)
	other := f.StartReplica()
	tab := newBrowser(t, other)

	require.NoError(t, tab.click(f.link(tab, approverEmail, "")))
	unused := f.link(tab, approverEmail, "")

	// No stream is open to approvers today, so this waits as one would.
	credential := auth.Credential{SignIn: tab.cookies()[0].Value}

	caller, err := other.Replica.Authenticator.Authenticate(t.Context(), credential)
	require.NoError(t, err)

	ended := make(chan error, 1)
	go func() { ended <- other.Replica.Authenticator.WaitUntilInvalid(t.Context(), caller, credential) }()

	_, err = f.Notification.RemoveApprover(t.Context(), &notificationv1.RemoveApproverRequest{Email: approverEmail})
	require.NoError(t, err)
	f.addApprover(approverEmail)

	_, err = tab.Notification.ListRuns(t.Context(), &notificationv1.ListRunsRequest{})
	requireReason(t, err, connect.CodeUnauthenticated, signedOut)
	requireReason(t, tab.click(unused), connect.CodeUnauthenticated, linkInvalid)
	require.ErrorContains(t, <-ended, "sign in again")
}

func TestInADryRunTheLinkIsAFileThatOnlyItsOwnerCanRead(t *testing.T) {
	folder := t.TempDir()

	files, err := smtp.NewFolder(folder)
	require.NoError(t, err)

	f := newLinkFixture(t, func(config *app.Config) { config.Mail.Mailer, config.Mail.DryRun = files, true })
	newBrowser(t, f.Server).askForLink(approverEmail, "")

	require.EventuallyWithT(t, func(t *assert.CollectT) {
		written, err := os.ReadDir(folder)
		require.NoError(t, err)
		require.Len(t, written, 1)

		info, err := written[0].Info()
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}, time.Minute, time.Millisecond)
}

func TestWithoutAMailServerALinkIsRefused(t *testing.T) {
	t.Parallel()

	_, err := newBrowser(t, dakiktest.Start(t)).RequestSignInLink(t.Context(), &adminv1.RequestSignInLinkRequest{Email: approverEmail})
	requireReason(t, err, connect.CodeFailedPrecondition, apiv1.ErrorReason_ERROR_REASON_SIGN_IN_NOT_CONFIGURED)
}
