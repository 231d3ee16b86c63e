package smtp

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// OAuth is a client-credentials grant, for logging in with XOAUTH2. The zero value is none.
type OAuth struct {
	TokenURL, ClientID, ClientSecret string
	Scopes                           []string
}

// tokenErrors are the codes of RFC 6749, and all that is repeated of a token service's answer.
var tokenErrors = []string{
	"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope",
}

// tokenCache keeps an access token. oauth2's own cache can neither drop one nor take a context for each fetch.
type tokenCache struct {
	grant  clientcredentials.Config
	client *http.Client
	cached atomic.Pointer[oauth2.Token]
}

func newTokenCache(config OAuth, authorities *x509.CertPool) (*tokenCache, error) {
	if config.TokenURL == "" && config.ClientID == "" && config.ClientSecret == "" && len(config.Scopes) == 0 {
		return nil, nil
	}

	if config.TokenURL == "" || config.ClientID == "" || config.ClientSecret == "" {
		return nil, errors.New("OAuth needs all of --smtp-oauth-token-url, --smtp-oauth-client-id and " +
			"--smtp-oauth-client-secret; --smtp-oauth-scope is optional")
	}

	parsed, err := url.Parse(config.TokenURL)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil, errors.New("--smtp-oauth-token-url must be an https:// or http:// URL")
	}

	return &tokenCache{
		grant: clientcredentials.Config{
			TokenURL: config.TokenURL, ClientID: config.ClientID, ClientSecret: config.ClientSecret, Scopes: config.Scopes,
		},
		client: &http.Client{
			Transport: &http.Transport{
				Proxy:             http.ProxyFromEnvironment,
				TLSClientConfig:   &tls.Config{RootCAs: authorities},
				DisableKeepAlives: true,
			},
			// A redirect would take the secret along.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// get takes no lock, so that no session waits on another's fetch. Two may fetch at once, which is harmless.
func (t *tokenCache) get(ctx context.Context) (*oauth2.Token, error) {
	if token := t.cached.Load(); token.Valid() {
		return token, nil
	}

	token, err := t.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, t.client))
	if err == nil {
		t.cached.Store(token)

		return token, nil
	}

	retrieveErr, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return nil, fmt.Errorf("no token from --smtp-oauth-token-url: %w", redact(ctx, err))
	}

	answer := fmt.Sprint(retrieveErr.Response.StatusCode)
	if slices.Contains(tokenErrors, retrieveErr.ErrorCode) {
		answer += " " + retrieveErr.ErrorCode
	}

	return nil, fmt.Errorf("--smtp-oauth-token-url answered %s; check it, --smtp-oauth-client-id, "+
		"--smtp-oauth-client-secret and --smtp-oauth-scope", answer)
}

func (t *tokenCache) drop(token *oauth2.Token) {
	t.cached.CompareAndSwap(token, nil)
}
