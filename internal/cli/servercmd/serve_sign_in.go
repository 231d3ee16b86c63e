package servercmd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/auth/oidc"
	"github.com/dakik-dev/dakik/internal/cli/arg"
)

// signInFlags are the part of serve that says how people sign in.
type signInFlags struct {
	SignInLifetime arg.Duration `group:"Signing in" default:"12h" help:"How long a browser stays signed in."`

	OIDCIssuer       string   `group:"Signing in" name:"oidc-issuer" placeholder:"URL" help:"The OIDC provider, exactly as its tokens name it."`
	OIDCClientID     string   `group:"Signing in" name:"oidc-client-id" placeholder:"ID" help:"Dakik's client there, whose redirect URI is PUBLIC_URL/oidc/callback."`
	OIDCClientSecret string   `group:"Signing in" name:"oidc-client-secret" placeholder:"SECRET" help:"Its secret, unless it is a public client."`
	OIDCScope        []string `group:"Signing in" name:"oidc-scope" default:"profile,email" help:"The scopes to ask for, besides openid."`
	OIDCAudience     string   `group:"Signing in" name:"oidc-audience" placeholder:"AUDIENCE" help:"Whom a bearer token must be meant for. Default: the client."`
	OIDCRolesClaim   string   `group:"Signing in" name:"oidc-roles-claim" default:"roles" help:"The claim that roles come from, as in groups or realm_access.roles."`
	OIDCRole         []string `group:"Signing in" name:"oidc-role" sep:";" placeholder:"VALUE=ROLE" help:"What a value of that claim grants, as in field-team=operator,approver. Repeat it for more."`
}

func (f *signInFlags) signInSetup() (app.SignIn, error) {
	setup := app.SignIn{Lifetime: time.Duration(f.SignInLifetime)}

	switch {
	case setup.Lifetime < time.Minute:
		return setup, errors.New("--sign-in-lifetime must be at least a minute")
	case f.OIDCIssuer == "" && f.OIDCClientID+f.OIDCClientSecret+f.OIDCAudience == "" && len(f.OIDCRole) == 0:
		return setup, nil
	case !isHTTPURL(f.OIDCIssuer):
		return setup, errors.New("OIDC needs --oidc-issuer, as in https://id.example.org/realms/staff")
	case f.OIDCClientID == "":
		return setup, errors.New("--oidc-issuer needs --oidc-client-id")
	case len(f.OIDCRole) == 0 || f.OIDCRolesClaim == "":
		return setup, errors.New("--oidc-issuer needs a roles claim and at least one --oidc-role, as in dakik-admins=admin")
	}

	roles, err := parseRoleMappings(f.OIDCRole)

	setup.OIDC = &oidc.Config{
		Issuer:       f.OIDCIssuer,
		ClientID:     f.OIDCClientID,
		ClientSecret: f.OIDCClientSecret,
		Scopes:       strings.Fields(strings.Join(f.OIDCScope, " ")),
		Audience:     f.OIDCAudience,
		RolesClaim:   f.OIDCRolesClaim,
		Roles:        roles,
	}

	return setup, err
}

func parseRoleMappings(mappings []string) (map[string][]apiv1.Role, error) {
	roles := map[string][]apiv1.Role{}

	for _, mapping := range mappings {
		// The value may be a directory's name for a group, with equals signs of its own.
		at := strings.LastIndex(mapping, "=")

		value := strings.TrimSpace(mapping[:max(at, 0)])
		if value == "" {
			return nil, fmt.Errorf("--oidc-role %q must be VALUE=ROLE, as in dakik-admins=admin", mapping)
		}

		for name := range strings.SplitSeq(mapping[at+1:], ",") {
			var role arg.Enum[apiv1.Role]
			if err := role.UnmarshalText([]byte(strings.TrimSpace(name))); err != nil {
				return nil, fmt.Errorf("--oidc-role %q: %w", mapping, err)
			}

			roles[value] = append(roles[value], role.Value)
		}
	}

	return roles, nil
}
