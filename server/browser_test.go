package server_test

import (
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

const publicURL = "http://dakik.example.org"

// overHTTP is for tests with cookies, since a test's server has no TLS.
func overHTTP(config *app.Config) { config.PublicURL = publicURL }

// browser calls with its cookies and no key. It follows no redirects.
type browser struct {
	*client.Client
	adminv1connect.SignInServiceClient

	t      *testing.T
	server *dakiktest.Server
	http   *http.Client
	// headers go with every request.
	headers http.Header
}

func newBrowser(t *testing.T, server *dakiktest.Server) *browser {
	t.Helper()

	jar, err := cookiejar.New(nil)
	require.NoError(t, err)

	return (&browser{t: t, http: &http.Client{Jar: jar}}).at(server)
}

// at opens a tab on a server. Cookies are shared between ports, as in a real browser.
func (b *browser) at(server *dakiktest.Server) *browser {
	tab := &browser{t: b.t, server: server, headers: http.Header{"Origin": {server.URL}, "Sec-Fetch-Site": {"same-origin"}}}
	tab.http = &http.Client{
		Jar: b.http.Jar, Transport: tab,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}

	var err error

	tab.Client, err = client.Dial(client.Config{URL: server.URL, HTTPClient: tab.http})
	require.NoError(b.t, err)

	tab.SignInServiceClient = adminv1connect.NewSignInServiceClient(connect.NewClient(connecthttp.NewTransport(tab.http, server.URL)))

	return tab
}

func (b *browser) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, b.headers)

	return http.DefaultTransport.RoundTrip(request)
}

func (b *browser) withKey(secret string) *browser {
	b.t.Helper()

	_, err := b.SignInWithKey(b.t.Context(), &adminv1.SignInWithKeyRequest{ApiKey: secret})
	require.NoError(b.t, err)

	return b
}

func (b *browser) click(token string) error {
	_, err := b.SignInWithLink(b.t.Context(), &adminv1.SignInWithLinkRequest{Token: token})

	return err
}

func (b *browser) state() *adminv1.GetSignInResponse {
	b.t.Helper()

	state, err := b.GetSignIn(b.t.Context(), &adminv1.GetSignInRequest{})
	require.NoError(b.t, err)

	return state
}

// name is empty if nobody is signed in.
func (b *browser) name() string {
	b.t.Helper()

	return b.state().GetCaller().GetName()
}

func (b *browser) cookies() []*http.Cookie {
	address, err := url.Parse(b.server.URL)
	require.NoError(b.t, err)

	return b.http.Jar.Cookies(address)
}

func (b *browser) listJobs() error {
	_, err := b.Automation.ListJobs(b.t.Context(), &automationv1.ListJobsRequest{})

	return err
}

func TestAnotherOriginWorksWithAKeyAndNeverWithTheCookie(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t, overHTTP)
	own := newBrowser(t, server).withKey(server.AdminKey)

	for name, headers := range map[string]http.Header{
		"a named origin":  {"Origin": {"https://ops.example.org"}, "Sec-Fetch-Site": {"same-site"}},
		"any other":       {"Origin": {"https://other.example"}, "Sec-Fetch-Site": {"cross-site"}},
		"another port":    {"Origin": {"http://127.0.0.1:1"}},
		"a sandboxed one": {"Origin": {"null"}},
	} {
		foreign := own.at(server)
		foreign.headers = headers

		_, create := foreign.Admin.CreateApiKey(t.Context(), &adminv1.CreateApiKeyRequest{Name: name, Roles: []apiv1.Role{admin}})
		_, withKey := foreign.SignInWithKey(t.Context(), &adminv1.SignInWithKeyRequest{ApiKey: server.AdminKey})
		_, withLink := foreign.SignInWithLink(t.Context(), &adminv1.SignInWithLinkRequest{Token: "token"})
		_, request := foreign.RequestSignInLink(t.Context(), &adminv1.RequestSignInLinkRequest{Email: "chief@example.org"})
		_, signOut := foreign.SignOut(t.Context(), &adminv1.SignOutRequest{})

		for _, err := range []error{create, withKey, withLink, request, signOut, foreign.listJobs()} {
			requireReason(t, err, connect.CodePermissionDenied, apiv1.ErrorReason_ERROR_REASON_CROSS_ORIGIN)
		}

		require.Empty(t, foreign.name(), name)

		foreign.headers.Set("Authorization", "Bearer "+server.NewKey(name, viewer).GetSecret())
		require.NoError(t, foreign.listJobs(), name)
		require.Equal(t, name, foreign.name())
	}

	read := func(site string) httpResponse {
		return fetch(t, server, http.MethodGet, automationv1connect.AutomationServiceListJobsProcedure+"?encoding=json&message={}", "",
			"Cookie", own.cookies()[0].String(), "Sec-Fetch-Site", site, "Origin", "https://ops.example.org")
	}

	require.Equal(t, http.StatusOK, read("same-origin").status)
	require.Equal(t, http.StatusForbidden, read("same-site").status)
	require.Empty(t, read("same-site").header.Get("Access-Control-Allow-Credentials"))

	// Over plain HTTP a browser sends no Sec-Fetch-Site, and a proxy may have changed the host.
	own.headers = http.Header{"Origin": {publicURL}}
	require.Equal(t, "admin", own.name())
}

func TestBrowsersGetTheProtectiveHeaders(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for _, got := range []httpResponse{
		fetch(t, server, http.MethodGet, "/", ""),
		fetch(t, server, http.MethodGet, "/oidc/start", ""),
		fetch(t, server, http.MethodPost, createJob, "{}", "Content-Type", "application/json", "Origin", server.URL),
	} {
		for _, directive := range []string{"default-src 'none';", "script-src 'self';", "frame-ancestors 'none'"} {
			require.Contains(t, got.header.Get("Content-Security-Policy"), directive)
		}

		require.Equal(t, "nosniff", got.header.Get("X-Content-Type-Options"))
		require.Equal(t, "same-origin", got.header.Get("Referrer-Policy"))
		require.NotEmpty(t, got.header.Get("Strict-Transport-Security"))
	}

	read := fetch(t, dakiktest.Start(t, overHTTP), http.MethodGet, adminv1connect.SignInServiceGetSignInProcedure+"?encoding=json&message={}", "")
	require.Equal(t, "no-store", read.header.Get("Cache-Control"))
	require.Empty(t, read.header.Get("Strict-Transport-Security"))
}
