package oidc

import (
	"cmp"
	"context"
	"strings"

	gooidc "github.com/coreos/go-oidc/v3/oidc"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// keyFetchErrorPrefix begins the library's error when the provider's keys cannot be fetched. That error has no type
// and wraps nothing.
const keyFetchErrorPrefix = "failed to verify signature: fetching keys"

// LooksLikeToken reports whether the text has the three parts of a signed token.
func LooksLikeToken(text string) bool {
	return strings.Count(text, ".") == 2
}

// Authenticate returns the person whose bearer token it is.
func (p *Provider) Authenticate(ctx context.Context, bearer string) (Person, error) {
	token, tokenClaims, err := p.verify(ctx, bearer, gooidc.Config{ClientID: cmp.Or(p.config.Audience, p.config.ClientID)})
	if err != nil {
		return Person{}, err
	}

	return p.person(token, tokenClaims, tokenClaims.find(p.config.RolesClaim))
}

// verify checks a token's signature, issuer and expiry, and its audience as checks says.
func (p *Provider) verify(ctx context.Context, text string, checks gooidc.Config) (*gooidc.IDToken, claims, error) {
	const invalid = apiv1.ErrorReason_ERROR_REASON_TOKEN_INVALID

	provider, err := p.discover(ctx)
	if err != nil {
		return nil, nil, err
	}

	checks.Now = p.clock.Now

	token, err := provider.Verifier(&checks).Verify(ctx, text)

	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case err != nil && strings.HasPrefix(err.Error(), keyFetchErrorPrefix):
		return nil, nil, p.unavailable(err)
	case err != nil:
		return nil, nil, apierror.Field(invalid, "Authorization", "the token is not valid: %s", printable(err.Error()))
	case token.Subject == "":
		return nil, nil, apierror.Field(invalid, "Authorization", "the token has no subject")
	}

	var tokenClaims claims

	err = token.Claims(&tokenClaims)

	return token, tokenClaims, err
}
