//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"net/http"
	"net/http/cookiejar"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func readAdmin(t *testing.T, d *deployment, said answers) {
	t.Helper()

	record(t, said, d.Admin.ListApiKeys, &adminv1.ListApiKeysRequest{PageSize: 1000})
	record(t, said, d.Admin.ListAuditEntries, &adminv1.ListAuditEntriesRequest{PageSize: 1000})
}

func apiKeys(t *testing.T, d *deployment) check {
	viewer := d.createKey(t, "dashboard", apiv1.Role_ROLE_VIEWER)
	revoked := d.createKey(t, "former operator", apiv1.Role_ROLE_OPERATOR)
	call(t, d.Admin.RevokeApiKey, &adminv1.RevokeApiKeyRequest{Id: revoked.GetApiKey().GetId()})

	return func(t *testing.T) {
		asViewer := d.dial(t, viewer.GetSecret())
		call(t, asViewer.Automation.ListJobs, &automationv1.ListJobsRequest{})

		_, err := asViewer.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{DeviceId: "forbidden", CommandType: "RESTART"})
		require.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))

		_, err = d.dial(t, revoked.GetSecret()).Automation.ListJobs(t.Context(), &automationv1.ListJobsRequest{})
		require.Equal(t, connect.CodeUnauthenticated, connect.CodeOf(err))
	}
}

func signInCookie(t *testing.T, d *deployment) check {
	key, browser := d.createKey(t, "night shift", apiv1.Role_ROLE_OPERATOR), newBrowser(t)
	signedIn := call(t, d.signInService(browser).SignInWithKey, &adminv1.SignInWithKeyRequest{ApiKey: key.GetSecret()})

	return func(t *testing.T) {
		requireSame(t, signedIn.GetCaller(), call(t, d.signInService(browser).GetSignIn, &adminv1.GetSignInRequest{}).GetCaller())

		// The sign-in is still tied to its key.
		call(t, d.Admin.RevokeApiKey, &adminv1.RevokeApiKeyRequest{Id: key.GetApiKey().GetId()})
		waitUntil(t, "the sign-in ends", func() bool {
			return call(t, d.signInService(browser).GetSignIn, &adminv1.GetSignInRequest{}).GetCaller() == nil
		})
	}
}

func (d *deployment) createKey(t *testing.T, name string, role apiv1.Role) *adminv1.CreateApiKeyResponse {
	t.Helper()

	return call(t, d.Admin.CreateApiKey, &adminv1.CreateApiKeyRequest{Name: name, Roles: []apiv1.Role{role}})
}

// newBrowser keeps cookies. They ignore the port, so they go to both servers.
func newBrowser(t *testing.T) *http.Client {
	t.Helper()

	jar, err := cookiejar.New(nil)
	require.NoError(t, err)

	return &http.Client{Jar: jar}
}

func (d *deployment) signInService(browser *http.Client) adminv1connect.SignInServiceClient {
	return adminv1connect.NewSignInServiceClient(connect.NewClient(connecthttp.NewTransport(browser, d.url)))
}
