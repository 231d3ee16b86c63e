package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/auth/oidc"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

const (
	tokenInvalid = apiv1.ErrorReason_ERROR_REASON_TOKEN_INVALID

	failedPage      = "/sign-in?error=ERROR_REASON_SIGN_IN_FAILED"
	unavailablePage = "/sign-in?error=ERROR_REASON_PROVIDER_UNAVAILABLE"
)

var fieldWorker = deniz{idToken: inRealm("field-team", "staff", "unknown")}

// visit opens an address, and returns where it redirects to. Dakik's own lead to the browser's replica.
func (b *browser) visit(address string) string {
	b.t.Helper()

	if path := strings.TrimPrefix(address, publicURL); strings.HasPrefix(path, "/") {
		address = b.server.URL + path
	}

	request, err := http.NewRequestWithContext(b.t.Context(), http.MethodGet, address, nil)
	require.NoError(b.t, err)

	response, err := b.http.Do(request)
	require.NoError(b.t, err)
	require.NoError(b.t, response.Body.Close())
	require.NotEmpty(b.t, response.Header.Get("Location"), response.Status)

	return response.Header.Get("Location")
}

// callback signs the person in at the provider, and returns the address that it sends them back to.
func (p *provider) callback(tab *browser, person deniz, returnTo string) string {
	p.t.Helper()
	p.QueueUser(person)

	return tab.visit(tab.visit("/oidc/start?return_to=" + url.QueryEscape(returnTo)))
}

func withParameter(t *testing.T, address, name, value string) string {
	t.Helper()

	parsed, err := url.Parse(address)
	require.NoError(t, err)

	query := parsed.Query()
	query.Set(name, value)
	parsed.RawQuery = query.Encode()

	return parsed.String()
}

func parameter(t *testing.T, address, name string) string {
	t.Helper()

	parsed, err := url.Parse(address)
	require.NoError(t, err)

	return parsed.Query().Get(name)
}

func TestSigningInByOIDCAcrossReplicas(t *testing.T) {
	p := newProvider(t)
	tab := newBrowser(t, p.dakik)
	require.True(t, tab.state().GetOidcAvailable())

	p.QueueUser(fieldWorker)

	page := tab.visit("/oidc/start?return_to=" + url.QueryEscape("/jobs?search=a//b"))
	require.Equal(t, "S256", parameter(t, page, "code_challenge_method"))
	require.Equal(t, "openid email", parameter(t, page, "scope"))
	require.Equal(t, publicURL+"/oidc/callback", parameter(t, page, "redirect_uri"))

	back := tab.at(p.dakik.StartReplica())
	back.headers = http.Header{"Sec-Fetch-Site": {"cross-site"}}

	callback := tab.visit(page)
	require.Equal(t, "/jobs?search=a//b", back.visit(callback))
	require.Len(t, tab.cookies(), 1)
	require.Equal(t, []apiv1.Role{operator, viewer}, tab.state().GetCaller().GetRoles())
	require.Equal(t, failedPage, back.visit(callback))

	// The sign-in outlasts the token, and needs no provider.
	p.down.Store(new("/"))
	p.dakik.Clock.Advance(time.Hour)

	_, err := tab.Automation.CreateHold(t.Context(), &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{All: true, Reason: "rain"}})
	require.NoError(t, err)
	require.Equal(t, []string{"oidc/u-7 CreateHold", "oidc/u-7 SignInWithOidc"}, auditTrailOf(t, p.dakik, "deniz@example.org"))
}

func TestTwoTabsEachReturnToAPathOfThisSite(t *testing.T) {
	p := newProvider(t)
	tab := newBrowser(t, p.dakik)

	first, second := p.callback(tab, fieldWorker, "/runs"), p.callback(tab, fieldWorker, "https://other.example/")
	require.Equal(t, "/runs", tab.visit(first))
	require.Equal(t, "/", tab.visit(second))
}

func TestAnAnswerThatIsNotForThisSignInIsRefused(t *testing.T) {
	p := newProvider(t)
	tab := newBrowser(t, p.dakik)

	withClaim := func(name string, value any) string {
		claims := inRealm("staff")
		claims[name] = value

		return p.callback(tab, deniz{idToken: claims}, "")
	}

	anotherBrowsers := p.callback(newBrowser(t, p.dakik), fieldWorker, "")

	for name, callback := range map[string]string{
		"no answer":        "/oidc/callback",
		"another browser":  anotherBrowsers,
		"another state":    withParameter(t, p.callback(tab, fieldWorker, ""), "state", "other"),
		"another's code":   withParameter(t, p.callback(tab, fieldWorker, ""), "code", parameter(t, anotherBrowsers, "code")),
		"a refusal":        withParameter(t, p.callback(tab, fieldWorker, ""), "error", "access_denied"),
		"another nonce":    withClaim("nonce", "other"),
		"another audience": withClaim("aud", "other"),
		"another issuer":   withClaim("iss", "https://other.example"),
		"an expired token": withClaim("exp", dakiktest.Epoch.Unix()-1),
	} {
		require.Equal(t, failedPage, tab.visit(callback), name)
		require.Empty(t, tab.name(), name)
	}
}

func TestAWrongClientSecretReachesNoLog(t *testing.T) {
	p := newProvider(t, func(config *oidc.Config) { config.ClientSecret = "open-sesame" })
	tab := newBrowser(t, p.dakik)

	require.Equal(t, failedPage, tab.visit(p.callback(tab, fieldWorker, "")))
	require.Contains(t, p.log.String(), "invalid_client")
	require.NotContains(t, p.log.String(), "open-sesame")
}

func TestRolesMayComeFromTheUserInfoOrTheAccessToken(t *testing.T) {
	p := newProvider(t)

	rolesOf := func(person deniz) []apiv1.Role {
		tab := newBrowser(t, p.dakik)
		tab.visit(p.callback(tab, person, ""))

		return tab.state().GetCaller().GetRoles()
	}

	require.Equal(t, []apiv1.Role{viewer}, rolesOf(deniz{userInfo: inRealm("staff")}))

	another := inRealm("staff")
	another["sub"] = "u-8"
	require.Empty(t, rolesOf(deniz{userInfo: another}))

	p.accessToken.Store(new(p.token(jwt.MapClaims{"aud": "account"})))
	require.ElementsMatch(t, []apiv1.Role{operator, viewer, gateway}, rolesOf(deniz{}))
	require.Equal(t, []apiv1.Role{viewer}, rolesOf(deniz{idToken: inRealm("staff")}))

	p.accessToken.Store(new(p.token(another)))
	require.Empty(t, rolesOf(deniz{}))
}

func TestAPersonWithNoRoleIsRefusedClearly(t *testing.T) {
	p := newProvider(t)
	tab := newBrowser(t, p.dakik)

	require.Equal(t, "/sign-in?error=ERROR_REASON_NO_ROLE&return_to=%2Fjobs", tab.visit(p.callback(tab, deniz{idToken: inRealm("admin")}, "/jobs")))
	require.Empty(t, tab.cookies())
	require.Contains(t, p.log.String(), "deniz@example.org has no role")

	tab.headers.Set("Authorization", "Bearer "+p.token(jwt.MapClaims{"realm_access": nil}))
	requireReason(t, tab.listJobs(), connect.CodePermissionDenied, apiv1.ErrorReason_ERROR_REASON_NO_ROLE)
	require.ErrorContains(t, tab.listJobs(), `no claim "realm_access.roles"`)
}

func TestTheAPIAcceptsTheProvidersTokensUntilTheyExpire(t *testing.T) {
	p := newProvider(t, func(config *oidc.Config) { config.Audience = "dakik-api" })
	tab := newBrowser(t, p.dakik)

	call := func(token string) error {
		tab.headers.Set("Authorization", "Bearer "+token)

		return tab.listJobs()
	}

	good := p.token(jwt.MapClaims{"aud": []string{"account", "dakik-api"}})
	signed := good[:strings.LastIndex(good, ".")]
	other := p.token(nil)

	for _, bad := range []string{
		other,
		p.token(jwt.MapClaims{"aud": "dakik-api", "iss": "https://other.example"}),
		p.token(jwt.MapClaims{"aud": "dakik-api", "exp": nil}),
		p.token(jwt.MapClaims{"aud": "dakik-api", "sub": ""}),
		signed + other[strings.LastIndex(other, "."):],
		signed + ".",
		"not.a.token",
	} {
		err := call(bad)
		requireReason(t, err, connect.CodeUnauthenticated, tokenInvalid)
		require.NotContains(t, err.Error(), bad)
	}

	_, err := p.dakik.Replica.Keys.EnsureAdminKey(t.Context(), "a.chosen.key")
	require.NoError(t, err)
	require.NoError(t, call("a.chosen.key"))

	require.NoError(t, call(good))
	require.Equal(t, "deniz@example.org", tab.name())

	awaitEnd := streamEnd(t, p.dakik.Dial(good))

	p.dakik.Clock.Advance(10*time.Minute + time.Second)
	requireReason(t, awaitEnd(), connect.CodeUnauthenticated, tokenInvalid)
	requireReason(t, call(good), connect.CodeUnauthenticated, tokenInvalid)
}

func TestAProviderThatIsDownHoldsBackNothingElse(t *testing.T) {
	p := newProvider(t)
	tab, program := newBrowser(t, p.dakik), newBrowser(t, p.dakik)
	program.headers.Set("Authorization", "Bearer "+p.token(nil))

	p.down.Store(new("/"))
	require.Equal(t, unavailablePage, tab.visit("/oidc/start"))
	require.Equal(t, "admin", newBrowser(t, p.dakik).withKey(p.dakik.AdminKey).name())
	require.Equal(t, http.StatusOK, fetch(t, p.dakik, http.MethodGet, "/readyz", "").status)

	for _, path := range []string{"/", mockoidc.JWKSEndpoint} {
		p.down.Store(&path)
		requireReason(t, program.listJobs(), connect.CodeUnavailable, apiv1.ErrorReason_ERROR_REASON_PROVIDER_UNAVAILABLE)
	}

	p.down.Store(new(mockoidc.TokenEndpoint))
	require.Equal(t, unavailablePage, tab.visit(p.callback(tab, fieldWorker, "")))

	p.down.Store(nil)
	require.Equal(t, "/", tab.visit(p.callback(tab, fieldWorker, "")))

	// The provider's keys are remembered.
	p.down.Store(new("/"))
	require.NoError(t, program.listJobs())
}

func TestWithoutAProviderTheRoutesSaySo(t *testing.T) {
	t.Parallel()

	tab := newBrowser(t, dakiktest.Start(t))

	for _, path := range []string{"/oidc/start", "/oidc/callback"} {
		require.Equal(t, "/sign-in?error=ERROR_REASON_SIGN_IN_NOT_CONFIGURED", tab.visit(path))
	}
}

func TestARoleMappingLimitsASignInAndATokenToSomeDevices(t *testing.T) {
	p := newProvider(t, func(config *oidc.Config) {
		config.LimitedRoles = []oidc.Grant{{Value: "north", Role: operator, Scope: north}, {Value: "south", Role: operator, Scope: south}}
	})
	tab, program := newBrowser(t, p.dakik), newBrowser(t, p.dakik)

	require.Equal(t, "/", tab.visit(p.callback(tab, deniz{idToken: inRealm("north", "staff")}, "")))
	program.headers.Set("Authorization", "Bearer "+p.token(inRealm("north")))

	requireLimitedTo(t, north, tab)
	requireLimitedTo(t, north, program)

	require.Equal(t, "/sign-in?error=ERROR_REASON_ROLES_CONFLICT", tab.visit(p.callback(tab, deniz{idToken: inRealm("north", "south")}, "")))

	program.headers.Set("Authorization", "Bearer "+p.token(inRealm("north", "south")))
	requireReason(t, program.listJobs(), connect.CodePermissionDenied, apiv1.ErrorReason_ERROR_REASON_ROLES_CONFLICT)
	require.ErrorContains(t, program.listJobs(), `"south" gives ROLE_OPERATOR for the devices with farm=south`)
}
