package auth

import (
	"context"
	"slices"
	"time"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/audit"
)

// Caller is somebody with a valid credential.
type Caller struct {
	audit.Actor

	// Scope is the devices that the caller is limited to.
	Scope scope.Scope

	roles []apiv1.Role
	// expiresAt is zero for a key.
	expiresAt time.Time
}

// HasAny reports whether the caller has one of the roles.
func (c Caller) HasAny(roles []apiv1.Role) bool {
	return slices.ContainsFunc(c.roles, func(role apiv1.Role) bool { return slices.Contains(roles, role) })
}

// Encode returns what the API and the audit trail show of the caller.
func (c Caller) Encode() *adminv1.Caller {
	return &adminv1.Caller{Name: c.Name, Roles: c.roles, DeviceLabels: c.Scope}
}

type callerKey struct{}

// WithCaller returns a context that carries the authenticated caller of a request.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns the caller that ctx carries. Without one it returns the zero Caller, which has no roles.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)

	return caller
}
