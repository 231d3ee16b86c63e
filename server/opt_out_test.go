package server_test

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const (
	optingOut = "ayse@staff.example"

	formType     = "application/x-www-form-urlencoded"
	oneClickBody = "List-Unsubscribe=One-Click"
)

var optOutLink = regexp.MustCompile(publicURL + `(/opt-out/\w+)`)

// optOutFixture has greeted one person on 1 March, who is pending again on the 2nd.
type optOutFixture struct {
	*linkFixture

	// path is that of the link in their greeting.
	path string
}

func newOptOutFixture(t *testing.T) optOutFixture {
	t.Helper()

	f := optOutFixture{linkFixture: newLinkFixture(t, func(config *app.Config) { config.OptOutLinks = true })}

	_, err := f.Notification.ImportRoster(t.Context(), &notificationv1.ImportRosterRequest{Upload: &apiv1.Upload{
		Content: []byte("name,email,date\nAyşe," + optingOut + ",1980-03-01\nAyşe," + optingOut + ",1980-03-02\nCan,can@staff.example,1980-03-02\n"),
	}})
	require.NoError(t, err)

	f.set(&notificationv1.Settings{
		Enabled: new(true), AutoApprove: new(true), AllowedDomains: []string{"staff.example"}, Language: notificationv1.Language_LANGUAGE_ENGLISH,
	})
	f.runDutiesAfter(5 * time.Hour)
	f.runDutiesAfter(time.Minute)
	f.runDutiesAfter(22*time.Hour + 30*time.Minute)

	require.Len(t, f.inbox(optingOut), 1)

	link := optOutLink.FindStringSubmatch(f.inbox(optingOut)[0].Text)
	require.NotNil(t, link)

	f.path = link[1]

	return f
}

func (f optOutFixture) runDutiesAfter(wait time.Duration) {
	f.Clock.Advance(wait)

	for _, duty := range f.Replica.Notification.Duties() {
		require.NoError(f.t, duty.Run(f.t.Context()))
	}
}

// visit follows no redirect. The headers are names and values in turn.
func (f optOutFixture) visit(method, path, body string, headers ...string) (status int, page string, header http.Header) {
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.URL+path, strings.NewReader(body))
	require.NoError(f.t, err)

	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}

	response, err := f.HTTP.Transport.RoundTrip(request)
	require.NoError(f.t, err)

	defer response.Body.Close()

	content, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)

	return response.StatusCode, string(content), response.Header
}

func (f optOutFixture) stored() *notificationv1.ExportPersonResponse {
	export, err := f.Notification.ExportPerson(f.t.Context(), &notificationv1.ExportPersonRequest{Email: optingOut})
	require.NoError(f.t, err)

	return export
}

func (f optOutFixture) optOutEntries() []*adminv1.AuditEntry {
	trail, err := f.Admin.ListAuditEntries(f.t.Context(), &adminv1.ListAuditEntriesRequest{Action: "OptOut"})
	require.NoError(f.t, err)
	require.NotContains(f.t, protojson.Format(trail), "ayse")

	return trail.GetEntries()
}

func TestOpeningAnOptOutLinkChangesNothing(t *testing.T) {
	f := newOptOutFixture(t)

	status, _, _ := f.visit(http.MethodHead, f.path, "")
	require.Equal(t, http.StatusOK, status)

	status, page, header := f.visit(http.MethodGet, f.path+"?"+oneClickBody, "")
	require.Equal(t, http.StatusOK, status)
	require.Contains(t, page, `<form method="post"><button>Yes, stop sending them</button></form>`)
	require.NotContains(t, page, "ayse")
	require.Equal(t, "no-referrer", header.Get("Referrer-Policy"))
	require.Equal(t, "no-store", header.Get("Cache-Control"))

	f.set(&notificationv1.Settings{Language: notificationv1.Language_LANGUAGE_TURKISH})

	_, page, _ = f.visit(http.MethodGet, f.path, "")
	require.Contains(t, page, `<html lang="tr">`)
	require.Contains(t, page, "Evet, artık gönderilmesin")

	require.Nil(t, f.stored().GetBlocklistEntry())
	f.runDutiesAfter(time.Hour)
	require.Len(t, f.inbox(optingOut), 2)
}

func TestAConfirmedOptOutBlocksAndExcludesAtOnce(t *testing.T) {
	for name, post := range map[string][]string{
		"the page's form": {"", "Content-Type", formType, "Origin", "null", "Sec-Fetch-Site", "same-origin"},
		"one click":       {oneClickBody, "Content-Type", formType},
		"one click from a webmail, as multipart": {
			"--b\r\nContent-Disposition: form-data; name=\"List-Unsubscribe\"\r\n\r\nOne-Click\r\n--b--\r\n",
			"Content-Type", "multipart/form-data; boundary=b", "Origin", "https://mail.example", "Sec-Fetch-Site", "cross-site",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newOptOutFixture(t)

			status, page, header := f.visit(http.MethodPost, f.path, post[0], post[1:]...)
			require.Equal(t, http.StatusOK, status)
			require.Contains(t, page, "You will get no more greetings")
			require.Empty(t, header.Values("Set-Cookie"))

			stored := f.stored()
			require.True(t, stored.GetBlocklistEntry().GetOptedOut())
			require.Equal(t, notificationv1.RecipientStatus_RECIPIENT_STATUS_SENT, stored.GetRecipients()[0].GetStatus())
			require.Equal(t, notificationv1.ExclusionReason_EXCLUSION_REASON_BLOCKLISTED, stored.GetRecipients()[1].GetExclusionReason())

			f.runDutiesAfter(time.Hour)
			require.Len(t, f.inbox(optingOut), 1)
			require.Len(t, f.inbox("can@staff.example"), 1)
			require.NotContains(t, f.log.String(), f.path)
		})
	}
}

func TestAnOptOutLinkOutlivesItsDayAndTheKillSwitch(t *testing.T) {
	f := newOptOutFixture(t)
	f.set(&notificationv1.Settings{Enabled: new(false), RetentionDays: new(int32(1))})
	f.runDutiesAfter(48 * time.Hour)
	require.Empty(t, f.stored().GetRecipients())

	status, _, _ := f.visit(http.MethodPost, f.path, oneClickBody)
	require.Equal(t, http.StatusOK, status)
	require.True(t, f.stored().GetBlocklistEntry().GetOptedOut())
}

func TestManyOptOutsMarkTheOfficesEntryOnce(t *testing.T) {
	f := newOptOutFixture(t)

	_, err := f.Notification.AddToBlocklist(t.Context(), &notificationv1.AddToBlocklistRequest{Email: optingOut, Note: "on leave"})
	require.NoError(t, err)

	var clicks sync.WaitGroup

	for range 100 {
		clicks.Go(func() {
			status, _, _ := f.visit(http.MethodPost, f.path, oneClickBody)
			assert.Equal(t, http.StatusOK, status)
		})
	}

	clicks.Wait()

	entry := f.stored().GetBlocklistEntry()
	require.True(t, entry.GetOptedOut())
	require.Equal(t, "on leave", entry.GetNote())
	require.Len(t, f.optOutEntries(), 1)
}

func TestTheOptOutOfAnErasedPersonStoresNothing(t *testing.T) {
	f := newOptOutFixture(t)

	_, err := f.Notification.ErasePerson(t.Context(), &notificationv1.ErasePersonRequest{Email: optingOut})
	require.NoError(t, err)

	status, page, _ := f.visit(http.MethodPost, f.path, oneClickBody)
	require.Equal(t, http.StatusOK, status)
	require.Contains(t, page, "You will get no more greetings")
	require.Nil(t, f.stored().GetBlocklistEntry())
	require.Empty(t, f.optOutEntries())
}

func TestASampleOrABrokenOptOutLinkSaysSoAndChangesNothing(t *testing.T) {
	f := newOptOutFixture(t)

	preview, err := f.Notification.PreviewMail(t.Context(), &notificationv1.PreviewMailRequest{})
	require.NoError(t, err)

	for _, method := range []string{http.MethodGet, http.MethodPost} {
		status, page, _ := f.visit(method, optOutLink.FindStringSubmatch(preview.GetMail().GetText())[1], "")
		require.Equal(t, http.StatusOK, status)
		require.Contains(t, page, "This is a sample link")

		for _, path := range []string{"/opt-out/", f.path[:len(f.path)-8], f.path + "/more", "/opt-out/%3Cb%3E%00"} {
			status, page, _ := f.visit(method, path, "")
			require.Equal(t, http.StatusNotFound, status, path)
			require.Contains(t, page, "This link does not work")
		}
	}

	require.Empty(t, f.optOutEntries())
}

func TestAnOptOutThatWasNotStoredIsNotCalledDone(t *testing.T) {
	f := newOptOutFixture(t)
	defer postgrestest.FillDisk(t, f.DatabaseURL, "notification_blocklist")()

	status, page, _ := f.visit(http.MethodPost, f.path, oneClickBody)
	require.Equal(t, http.StatusServiceUnavailable, status)
	require.Contains(t, page, "open the link again")
	require.Contains(t, f.log.String(), "an opt-out link was not served")
	require.NotContains(t, f.log.String(), f.path)
	require.NotContains(t, f.log.String(), "ayse")
}
