package smtp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func configWithUser(server *smtptest.Server, user *url.Userinfo) smtp.Config {
	return smtp.Config{URL: strings.Replace(server.URL, "//", "//"+user.String()+"@", 1), RootCAs: server.RootCAs}
}

func requireLoginError(t *testing.T, server *smtptest.Server, config smtp.Config, cause string) {
	t.Helper()

	err := newSession(t, config).Ready(t.Context())
	require.ErrorContains(t, err, cause)
	assert.NotContains(t, err.Error(), secret)
	requireAllClosed(t, server)
}

func TestPasswords(t *testing.T) {
	const password = secret + " /?#%@:ş"

	eachEncryption(t, func(t *testing.T, server *smtptest.Server) {
		t.Helper()

		server.RequireLogin("dakik@example.org", password)
		requireAccepted(t, newSession(t, configWithUser(server, url.UserPassword("dakik@example.org", password))))
		server.HangUp()

		requireLoginError(t, server, configWithUser(server, url.UserPassword("other", password)), "the server answered the login with 535 5.7.8")
	})
}

func TestTheChoiceOfMechanism(t *testing.T) {
	for _, test := range []struct{ offer, query, chosen string }{
		{"LOGIN PLAIN", "", "PLAIN"},
		{"XOAUTH2 LOGIN", "", "LOGIN"},
		{"PLAIN LOGIN", "&auth=login", "LOGIN"},
		{"LOGIN PLAIN", "&auth=plain", "PLAIN"},
	} {
		server := smtptest.StartWith(t, smtptest.Options{Mechanisms: strings.Fields(test.offer)})
		server.RequireLogin("dakik", secret)

		config := configWithUser(server, url.UserPassword("dakik", secret))
		config.URL += test.query

		requireAccepted(t, newSession(t, config))
		assert.Equal(t, []string{test.chosen}, server.Logins())
	}

	server := smtptest.StartWith(t, smtptest.Options{Mechanisms: []string{"XOAUTH2"}})
	requireLoginError(t, server, configWithUser(server, url.UserPassword("dakik", secret)), "neither a PLAIN nor a LOGIN")
}

func TestNoLoginWithoutTrustedTLS(t *testing.T) {
	for encryption, cause := range map[smtptest.TLS]string{
		smtptest.NoTLS: "does not offer STARTTLS", smtptest.StartTLS: "certificate", smtptest.ImplicitTLS: "certificate",
	} {
		server := smtptest.StartWith(t, smtptest.Options{TLS: encryption})
		address := strings.TrimSuffix(configWithUser(server, url.UserPassword("dakik", secret)).URL, "?tls=none")

		requireLoginError(t, server, smtp.Config{URL: address}, cause)
		assert.Empty(t, server.Logins())
	}
}

func withOAuth(t *testing.T, server *smtptest.Server, tokenService http.HandlerFunc) smtp.Config {
	t.Helper()

	service := httptest.NewServer(tokenService)
	t.Cleanup(service.Close)

	config := configWithUser(server, url.User("dakik"))
	config.OAuth = smtp.OAuth{TokenURL: service.URL + "?" + secret, ClientID: "id", ClientSecret: secret, Scopes: []string{"mail"}}

	return config
}

func TestTokensAreKeptUntilTheyExpireOrAreRefused(t *testing.T) {
	var issued, lifetime atomic.Int32

	server := smtptest.StartWith(t, smtptest.Options{TLS: smtptest.StartTLS})
	session := newSession(t, withOAuth(t, server, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "mail", r.FormValue("scope"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "s3cret-%d", "expires_in": %d}`, issued.Add(1), lifetime.Load())
	}))

	logIn := func(token string) error {
		defer session.Close()

		server.RequireLogin("dakik", token)

		return session.Ready(t.Context())
	}

	lifetime.Store(1) // Within oauth2's margin, so it has expired when it arrives.
	require.NoError(t, logIn("s3cret-1"))

	lifetime.Store(3600)
	require.NoError(t, logIn("s3cret-2"))
	require.NoError(t, logIn("s3cret-2"))

	require.EqualError(t, logIn("s3cret-3"), "the server answered the login with 535 5.7.8")
	require.NoError(t, logIn("s3cret-3"))
	assert.Equal(t, "XOAUTH2", server.Logins()[0])
}

func TestAFailingTokenService(t *testing.T) {
	server := smtptest.Start(t)

	for _, test := range []struct {
		status      int
		body, cause string
	}{
		{401, `{"error": "invalid_client", "error_description": "s3cret"}`, "answered 401 invalid_client"},
		{400, `{"error": "s3cret"}`, "answered 400;"},
		{307, ``, "answered 307"},
		{200, `s3cret`, "no token from --smtp-oauth-token-url"},
	} {
		requireLoginError(t, server, withOAuth(t, server, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		}), test.cause)
	}
}
