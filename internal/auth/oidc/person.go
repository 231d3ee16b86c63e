package oidc

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	gooidc "github.com/coreos/go-oidc/v3/oidc"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
)

// maxTextLength is the longest subject that OpenID Connect allows.
const maxTextLength = 255

// Person is somebody whom the provider vouches for, and who has at least one role.
type Person struct {
	// Subject never changes, while Name may.
	Subject, Name string
	Roles         []apiv1.Role
	// Scope is the devices that they are limited to.
	Scope scope.Scope
	// ExpiresAt is when their token does.
	ExpiresAt time.Time
}

// person gives a token's subject the roles that the value of the roles claim grants.
func (p *Provider) person(token *gooidc.IDToken, tokenClaims claims, rolesClaim any) (Person, error) {
	values, isList := rolesClaim.([]any)
	if !isList {
		values = []any{rolesClaim}
	}

	var grants []Grant

	for _, value := range values {
		if text, ok := value.(string); ok {
			grants = append(grants, p.config.grants(text)...)
		}
	}

	name := cmp.Or(tokenClaims.verifiedEmail(), tokenClaims.text("preferred_username"), printable(token.Subject))

	switch {
	case rolesClaim == nil:
		return Person{}, apierror.New(apiv1.ErrorReason_ERROR_REASON_NO_ROLE,
			"%s has no role in Dakik: the provider sent no claim %q", name, p.config.RolesClaim)
	case len(grants) == 0:
		return Person{}, apierror.New(apiv1.ErrorReason_ERROR_REASON_NO_ROLE,
			"%s has no role in Dakik: no value of the claim %q grants one", name, p.config.RolesClaim)
	}

	roles, limit, err := combine(grants)
	if err != nil {
		return Person{}, apierror.New(apiv1.ErrorReason_ERROR_REASON_ROLES_CONFLICT,
			"%s has roles for different devices: %v; take one of them away, or add a role that includes both", name, err)
	}

	return Person{Subject: printable(token.Subject), Name: name, Roles: roles, Scope: limit, ExpiresAt: token.Expiry}, nil
}

// claims are what the provider says about a person.
type claims map[string]any

// find returns the value at a path, or nil. A dot may be part of a name, as in https://example.org/roles, so the
// longest name that leads somewhere wins.
func (c claims) find(path string) any {
	if value, ok := c[path]; ok {
		return value
	}

	for dot := strings.LastIndex(path, "."); dot >= 0; dot = strings.LastIndex(path[:dot], ".") {
		if inner, ok := c[path[:dot]].(map[string]any); ok {
			if value := claims(inner).find(path[dot+1:]); value != nil {
				return value
			}
		}
	}

	return nil
}

// verifiedEmail leaves out an address that the provider doubts, since it could be a colleague's. Some providers
// never say, and some say it in a string.
func (c claims) verifiedEmail() string {
	if verified := c["email_verified"]; verified == false || verified == "false" {
		return ""
	}

	return c.text("email")
}

func (c claims) text(name string) string {
	text, _ := c[name].(string)

	return printable(text)
}

// printable makes a provider's text fit for a row, a log and an error.
func printable(text string) string {
	chars := slices.DeleteFunc([]rune(text), func(char rune) bool { return !unicode.IsPrint(char) })

	return string(chars[:min(len(chars), maxTextLength)])
}
