// Package httpauth finds the credential in a request, and decides whether its caller may call the method. What a
// credential is worth is for package auth to say.
//
//   - A call is authorised before its request is read, so only a public method decodes what an unknown caller sends.
//   - A method that names no roles, and is not public, is denied to everybody.
//   - A page of another origin may call with a key. It can neither use the cookie nor sign in.
package httpauth

import (
	"context"
	"errors"
	"strings"

	"connectrpc.com/connect/v2"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/auth"
)

var (
	errNoCredential = apierror.Field(apiv1.ErrorReason_ERROR_REASON_KEY_MISSING, "Authorization",
		`the call has no API key; send the header "Authorization: Bearer KEY"`)
	errCrossOrigin = apierror.New(apiv1.ErrorReason_ERROR_REASON_CROSS_ORIGIN,
		`only Dakik's own pages can sign in and use the cookie; send the header "Authorization: Bearer KEY"`)
)

// Guard knows callers by their Authorization header or their cookie.
type Guard struct {
	authenticator *auth.Authenticator
	secureCookies bool
}

// New returns the guard of a server that browsers reach at publicURL.
func New(authenticator *auth.Authenticator, publicURL string) *Guard {
	return &Guard{authenticator: authenticator, secureCookies: isHTTPS(publicURL)}
}

// OptionalCaller returns the caller of a public method, or nil if the call has no usable credential.
func (g *Guard) OptionalCaller(ctx context.Context) (*auth.Caller, error) {
	switch caller, _, err := g.authenticate(ctx); {
	case err == nil:
		return &caller, nil
	case auth.IsInvalidCredential(err) || errors.Is(err, errNoCredential) || errors.Is(err, errCrossOrigin):
		return nil, nil
	default:
		return nil, err
	}
}

func (g *Guard) authenticate(ctx context.Context) (auth.Caller, auth.Credential, error) {
	credential, err := g.Credential(ctx)
	if err != nil {
		return auth.Caller{}, credential, err
	}

	caller, err := g.authenticator.Authenticate(ctx, credential)

	return caller, credential, err
}

// Credential returns what a call presents. It never falls back on the cookie if there is a bearer, however wrong that is.
func (g *Guard) Credential(ctx context.Context) (auth.Credential, error) {
	call, _ := connect.CallInfoForServerContext(ctx)

	scheme, secret, _ := strings.Cut(call.RequestHeader().Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); strings.EqualFold(scheme, "Bearer") && secret != "" {
		return auth.Credential{Bearer: secret}, nil
	}

	if !call.RequestHeader().Has("Cookie") {
		return auth.Credential{}, errNoCredential
	}

	switch cookie, err := g.CallCookie(ctx); {
	case err != nil:
		return auth.Credential{}, err
	case cookie.Value == "":
		return auth.Credential{}, errNoCredential
	case isCrossOrigin(ctx):
		return auth.Credential{}, errCrossOrigin
	default:
		return auth.Credential{SignIn: cookie.Value}, nil
	}
}
