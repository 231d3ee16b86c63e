package oidc

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	admin    = apiv1.Role_ROLE_ADMIN
	operator = apiv1.Role_ROLE_OPERATOR
	viewer   = apiv1.Role_ROLE_VIEWER
	approver = apiv1.Role_ROLE_APPROVER
	gateway  = apiv1.Role_ROLE_GATEWAY
)

var (
	north, south, well = scope.Scope{"farm": "north"}, scope.Scope{"farm": "south"}, scope.Scope{"farm": "north", "well": "w07"}

	admins, fleet, staff = Grant{"admins", admin, nil}, Grant{"fleet", operator, nil}, Grant{"staff", viewer, nil}
	approvers            = Grant{"hr", approver, nil}

	northTeam, northGuests = Grant{"north", operator, north}, Grant{"north-guests", viewer, north}
	southTeam, southGuests = Grant{"south", operator, south}, Grant{"south-guests", viewer, south}
	wellTeam, northRadio   = Grant{"well", operator, well}, Grant{"radio", gateway, north}
)

func TestAPersonsGrantsAreCombinedInAnyOrder(t *testing.T) {
	for name, c := range map[string]struct {
		grants []Grant
		roles  []apiv1.Role
		scope  scope.Scope
	}{
		"one scope":                    {[]Grant{northTeam, northRadio, northGuests}, []apiv1.Role{operator, viewer, gateway}, north},
		"an admin":                     {[]Grant{admins, northTeam, southTeam}, []apiv1.Role{admin}, nil},
		"the same role with no limit":  {[]Grant{fleet, northTeam, southGuests, approvers}, []apiv1.Role{operator, approver}, nil},
		"a viewer of everything":       {[]Grant{staff, northGuests, southGuests}, []apiv1.Role{viewer}, nil},
		"a scope within another":       {[]Grant{wellTeam, northTeam}, []apiv1.Role{operator}, north},
		"an operator who views more":   {[]Grant{staff, northTeam, southGuests}, []apiv1.Role{operator, viewer}, north},
		"a well's operator, on a farm": {[]Grant{northGuests, wellTeam}, []apiv1.Role{operator, viewer}, well},
	} {
		for range 2 {
			roles, limit, err := combine(c.grants)
			require.NoError(t, err, name)
			require.Equal(t, c.roles, roles, name)
			require.Equal(t, c.scope, limit, name)

			slices.Reverse(c.grants)
		}
	}
}

func TestGrantsThatNoOneScopeExpressesAreRefusedByName(t *testing.T) {
	for _, grants := range [][]Grant{
		{northTeam, southTeam}, {northGuests, southGuests}, {northTeam, southGuests}, {northTeam, approvers}, {fleet, northRadio},
	} {
		_, _, err := combine(grants)
		require.ErrorContains(t, err, `"`+grants[0].Value+`" gives`)
		require.ErrorContains(t, err, `"`+grants[1].Value+`" gives`)
	}
}

func TestNoSetOfGrantsGivesARoleMoreDevicesThanOneOfThemDoes(t *testing.T) {
	all := []Grant{admins, fleet, staff, approvers, northTeam, northGuests, southTeam, southGuests, wellTeam, northRadio}

	for set := 1; set < 1<<len(all); set++ {
		var grants []Grant

		for i, grant := range all {
			if set&(1<<i) != 0 {
				grants = append(grants, grant)
			}
		}

		roles, limit, err := combine(grants)
		require.NoError(t, limit.CheckRoles(roles), grants)

		for _, role := range roles {
			require.NotEmpty(t, list.Filter(grants, func(grant Grant) bool { return grant.Role == role && grant.Scope.Includes(limit) }), grants)
		}

		slices.Reverse(grants)

		reversedRoles, reversedLimit, reversedErr := combine(grants)
		require.Equal(t, err == nil, reversedErr == nil, grants)
		require.Equal(t, roles, reversedRoles, grants)
		require.True(t, maps.Equal(limit, reversedLimit), grants)
	}
}
