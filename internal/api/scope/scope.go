// Package scope carries the devices that a caller is limited to, from whoever authenticated them to the domain.
package scope

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// Scope is the labels that a device must have for the caller to reach it. The zero value is no limit.
type Scope map[string]string

type key struct{}

// With returns a context whose caller is limited to s.
func With(ctx context.Context, s Scope) context.Context {
	return context.WithValue(ctx, key{}, s)
}

// From returns the scope of the context's caller. The server's own work has no limit.
func From(ctx context.Context) Scope {
	s, _ := ctx.Value(key{}).(Scope)

	return s
}

// Limited reports whether any device is out of reach.
func (s Scope) Limited() bool {
	return len(s) > 0
}

// Includes reports whether a device with those labels is within reach.
func (s Scope) Includes(labels map[string]string) bool {
	for key, wanted := range s {
		if value, has := labels[key]; !has || value != wanted {
			return false
		}
	}

	return true
}

// CheckRoles refuses a limit for a role whose work is not about devices.
func (s Scope) CheckRoles(roles []apiv1.Role) error {
	for _, role := range roles {
		if s.Limited() && role != apiv1.Role_ROLE_OPERATOR && role != apiv1.Role_ROLE_VIEWER && role != apiv1.Role_ROLE_GATEWAY {
			return fmt.Errorf("only an operator, a viewer or a gateway can be limited to some devices, not the role %s",
				strings.ToLower(strings.TrimPrefix(role.String(), "ROLE_")))
		}
	}

	return nil
}

// String returns the labels for a message, as in "crop=peach, farm=north".
func (s Scope) String() string {
	pairs := make([]string, 0, len(s))
	for _, key := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, key+"="+s[key])
	}

	return strings.Join(pairs, ", ")
}
