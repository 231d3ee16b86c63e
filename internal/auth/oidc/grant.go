package oidc

import (
	"fmt"
	"maps"
	"slices"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/list"
)

// Grant is a role that a value of the roles claim gives, for the devices of a scope.
type Grant struct {
	Value string
	Role  apiv1.Role
	Scope scope.Scope
}

// grants returns what a value of the roles claim gives.
func (c Config) grants(value string) []Grant {
	return slices.Concat(
		list.Map(c.Roles[value], func(role apiv1.Role) Grant { return Grant{Value: value, Role: role} }),
		list.Filter(c.LimitedRoles, func(grant Grant) bool { return grant.Value == value }))
}

// combine turns a person's grants into roles with one scope, which is all that a caller has. It never gives a role a
// device that no grant gives it. It takes away only a viewer's wider sight, since many organisations let everybody
// look, and a farm's operator must still be able to stop a pump. Any other loss would be a surprise, so it is an error.
func combine(grants []Grant) ([]apiv1.Role, scope.Scope, error) {
	needed := list.Filter(grants, func(grant Grant) bool {
		return !slices.ContainsFunc(grants, func(other Grant) bool { return other.covers(grant) && !grant.covers(other) })
	})

	deciding := needed[max(0, slices.IndexFunc(needed, func(grant Grant) bool { return grant.Role != apiv1.Role_ROLE_VIEWER }))]

	for _, grant := range needed {
		narrowed := grant.Role == apiv1.Role_ROLE_VIEWER && grant.Scope.Includes(deciding.Scope)
		if !narrowed && !maps.Equal(grant.Scope, deciding.Scope) {
			return nil, nil, fmt.Errorf("%s, and %s", deciding.describe(), grant.describe())
		}
	}

	held := list.Filter(grants, func(grant Grant) bool { return grant.Scope.Includes(deciding.Scope) })
	roles := list.Map(held, func(grant Grant) apiv1.Role { return grant.Role })
	slices.Sort(roles)

	return slices.Compact(roles), deciding.Scope, nil
}

// covers reports whether g allows all that other does. A viewer with no limit reads the daily mail's counts, which an
// operator does not.
func (g Grant) covers(other Grant) bool {
	asStrong := g.Role == other.Role || g.Role == apiv1.Role_ROLE_ADMIN ||
		g.Role == apiv1.Role_ROLE_OPERATOR && other.Role == apiv1.Role_ROLE_VIEWER && other.Scope.Limited()

	return asStrong && g.Scope.Includes(other.Scope)
}

func (g Grant) describe() string {
	if !g.Scope.Limited() {
		return fmt.Sprintf("%q gives %s with no limit", g.Value, g.Role)
	}

	return fmt.Sprintf("%q gives %s for the devices with %s", g.Value, g.Role, g.Scope)
}
