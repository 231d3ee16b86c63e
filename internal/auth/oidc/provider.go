// Package oidc learns from an OpenID Connect provider who a person is, and which of Dakik's roles they have.
//
// It stores nothing, so any replica can finish what another began. The provider is first asked when somebody needs
// it, and so can be down without delaying anything else.
package oidc

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/singleflight"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

const requestTimeout = 10 * time.Second

// Config describes Dakik's registration with a provider.
type Config struct {
	Issuer   string
	ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Scopes are asked for besides openid.
	Scopes []string
	// Audience is whom a bearer token must be meant for. It defaults to ClientID.
	Audience string

	// RolesClaim is the name of a claim, or a path to it with dots between the names.
	RolesClaim string
	// Roles says what each value of that claim grants.
	Roles map[string][]apiv1.Role
	// LimitedRoles are those that a value grants for only some devices.
	LimitedRoles []Grant
}

// Provider is safe for concurrent use.
type Provider struct {
	config Config
	client *http.Client
	clock  clockwork.Clock
	logger *slog.Logger

	discovering singleflight.Group
	discovered  atomic.Pointer[gooidc.Provider]
}

// New returns a provider that has not been contacted yet.
func New(config Config, clock clockwork.Clock, logger *slog.Logger) *Provider {
	return &Provider{config: config, client: &http.Client{Timeout: requestTimeout}, clock: clock, logger: logger}
}

// discover reads the provider's metadata, until that has worked once. Callers who come together share a request.
func (p *Provider) discover(ctx context.Context) (*gooidc.Provider, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}

	done := p.discovering.DoChan("", func() (any, error) {
		found, err := gooidc.NewProvider(gooidc.ClientContext(context.WithoutCancel(ctx), p.client), p.config.Issuer)
		if err != nil {
			return nil, p.unavailable(err)
		}

		p.discovered.Store(found)

		return nil, nil
	})

	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-done:
		return p.discovered.Load(), result.Err
	}
}

func (p *Provider) unavailable(cause error) error {
	p.logger.Warn("the OIDC provider is unavailable", "error", printable(cause.Error()))

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_PROVIDER_UNAVAILABLE, "the OIDC provider cannot be reached; try again")
}
