package server

import (
	"cmp"
	"context"
	"strings"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/access"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/fault"
)

// authorize lets a call through only if its key has one of the roles that the method names. It runs before the
// request is read, and ends a stream when its key is revoked or the server stops serving.
func authorize(serving context.Context, keys *access.Keys) connect.ServerInterceptor {
	return func(next connect.ServerFunc) connect.ServerFunc {
		return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
			secret, err := bearer(ctx)
			if err != nil {
				return err
			}

			caller, err := keys.Authenticate(ctx, secret)
			if err != nil {
				return err
			}

			if err := permit(caller, spec); err != nil {
				return err
			}

			ctx = context.WithValue(audit.WithActor(ctx, caller.Actor), callerKey{}, caller)

			if spec.StreamType == connect.StreamTypeUnary {
				return next(ctx, spec, stream)
			}

			ctx, end := context.WithCancelCause(ctx)
			defer end(nil)

			go func() { end(keys.AwaitRevocation(ctx, secret)) }()

			defer context.AfterFunc(serving, func() {
				end(fault.New(apiv1.ErrorReason_ERROR_REASON_SHUTTING_DOWN, "this replica is shutting down; connect again"))
			})()

			err = next(ctx, spec, stream)

			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

type callerKey struct{}

func callerOf(ctx context.Context) access.Caller {
	caller, _ := ctx.Value(callerKey{}).(access.Caller)

	return caller
}

func bearer(ctx context.Context) (string, error) {
	call, _ := connect.CallInfoForServerContext(ctx)

	scheme, secret, _ := strings.Cut(call.RequestHeader().Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return "", fault.Field(apiv1.ErrorReason_ERROR_REASON_KEY_MISSING, "Authorization",
			`the call has no API key; send the header "Authorization: Bearer KEY"`)
	}

	return secret, nil
}

// permit denies a method that names no roles, so that forgetting the option locks the method rather than opening it.
func permit(caller access.Caller, spec connect.Spec) error {
	var roles []apiv1.Role
	if method, ok := spec.Schema.(protoreflect.MethodDescriptor); ok {
		roles = proto.GetExtension(method.Options(), apiv1.E_Access).(*apiv1.Access).GetRoles()
	}

	if caller.HasAny(roles) {
		return nil
	}

	return fault.New(apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING,
		"%s needs a key with one of the roles %v", spec.Procedure, roles)
}
