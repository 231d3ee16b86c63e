package httpauth

import (
	"cmp"
	"context"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
)

// Authorize lets a call through only if its caller has one of the roles that the method names, or the method is public.
// A caller who is limited to some devices gets only to the methods that keep them to those.
// It ends a stream when its credential ends or the server stops serving.
func (g *Guard) Authorize(serving context.Context) connect.ServerInterceptor {
	return func(next connect.ServerFunc) connect.ServerFunc {
		return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
			if IsPublic(spec) {
				if isCrossOrigin(ctx) && spec.IdempotencyLevel != connect.IdempotencyNoSideEffects {
					return errCrossOrigin
				}

				return next(ctx, spec, stream)
			}

			caller, credential, err := g.authenticate(ctx)
			if err != nil {
				return err
			}

			if err := cmp.Or(checkRole(caller, spec), checkScope(caller, spec)); err != nil {
				return err
			}

			ctx = scope.With(auth.WithCaller(audit.WithActor(ctx, caller.Actor), caller), caller.Scope)

			if spec.StreamType == connect.StreamTypeUnary {
				return next(ctx, spec, stream)
			}

			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)

			go func() { cancel(g.authenticator.WaitUntilInvalid(ctx, caller, credential)) }()

			defer context.AfterFunc(serving, func() {
				cancel(apierror.New(apiv1.ErrorReason_ERROR_REASON_SHUTTING_DOWN, "this replica is shutting down; connect again"))
			})()

			err = next(ctx, spec, stream)

			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

// IsPublic reports whether a method needs no credential.
func IsPublic(spec connect.Spec) bool {
	return accessOption(spec).GetAnyone()
}

// accessOption is nil for a method without the option.
func accessOption(spec connect.Spec) *apiv1.Access {
	method, ok := spec.Schema.(protoreflect.MethodDescriptor)
	if !ok {
		return nil
	}

	return proto.GetExtension(method.Options(), apiv1.E_Access).(*apiv1.Access)
}

// checkRole denies a method that names no roles, so that forgetting the option locks the method rather than opening it.
func checkRole(caller auth.Caller, spec connect.Spec) error {
	roles := accessOption(spec).GetRoles()
	if caller.HasAny(roles) {
		return nil
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING, "%s needs one of the roles %v", spec.Procedure, roles)
}

// checkScope denies a limited caller any method that is not marked as scoped, so that a new method is closed to them.
func checkScope(caller auth.Caller, spec connect.Spec) error {
	if !caller.Scope.Limited() || accessOption(spec).GetScoped() {
		return nil
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE,
		"%s concerns the whole fleet, and you are limited to the devices with %s", spec.Procedure, caller.Scope)
}
