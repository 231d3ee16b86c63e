package oidc

import (
	"encoding/json"
	"testing"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

func read(t *testing.T, path, token string) (Person, error) {
	t.Helper()

	var tokenClaims claims

	require.NoError(t, json.Unmarshal([]byte(token), &tokenClaims))

	provider := &Provider{config: Config{RolesClaim: path, Roles: map[string][]apiv1.Role{"staff": {apiv1.Role_ROLE_VIEWER}}}}

	return provider.person(&gooidc.IDToken{Subject: "u-7"}, tokenClaims, tokenClaims.find(path))
}

func TestTheRolesClaimIsFoundWhereverProvidersPutIt(t *testing.T) {
	for path, token := range map[string]string{
		"role":                             `{"role": "staff"}`,
		"groups":                           `{"groups": [7, null, "other", "staff", "staff"]}`,
		"realm_access.roles":               `{"realm_access": {"roles": ["staff"]}}`,
		"https://dakik.example.org/roles":  `{"https://dakik.example.org/roles": ["staff"]}`,
		"https://example.org/app.roles":    `{"https://example.org/app": {"roles": "staff"}}`,
		"resource_access.dakik.prod.roles": `{"resource_access": {"dakik": {}, "dakik.prod": {"roles": ["staff"]}}}`,
		"a.b.c":                            `{"a.b": {}, "a": {"b": {"c": "staff"}}}`,
	} {
		person, err := read(t, path, token)
		require.NoError(t, err, path)
		require.Equal(t, []apiv1.Role{apiv1.Role_ROLE_VIEWER}, person.Roles, path)
	}
}

func TestOnlyAnExactValueGrantsARole(t *testing.T) {
	for _, roles := range []string{`null`, `[]`, `"Staff"`, `"former staff"`, `["ROLE_ADMIN"]`, `{"staff": false}`, `[["staff"]]`} {
		_, err := read(t, "roles", `{"roles": `+roles+`}`)
		require.ErrorContains(t, err, "u-7 has no role", roles)
	}
}

func TestAPersonIsNamedByTheBestThatTheProviderVouchesFor(t *testing.T) {
	for tokenClaims, name := range map[string]string{
		`"email": "deniz@example.org", "preferred_username": "deniz"`:                          "deniz@example.org",
		`"email": "chief@example.org", "preferred_username": "deniz", "email_verified": false`: "deniz",
		`"email": "chief@example.org", "email_verified": "false"`:                              "u-7",
		`"email": 7, "email_verified": [], "preferred_username": "De\u0000niz\n Işık\u202e"`:   "Deniz Işık",
	} {
		person, err := read(t, "roles", `{"roles": "staff", `+tokenClaims+`}`)
		require.NoError(t, err)
		require.Equal(t, name, person.Name)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("https://example.org/app", "a.b")
	f.Add("", ".")

	f.Fuzz(func(t *testing.T, outer, inner string) {
		require.Equal(t, "staff", claims{outer: map[string]any{inner: "staff"}}.find(outer+"."+inner))
	})
}
