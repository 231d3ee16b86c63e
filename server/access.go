package server

import (
	"cmp"
	"context"
	"strings"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
)

var (
	errNoCredential = apierror.Field(apiv1.ErrorReason_ERROR_REASON_KEY_MISSING, "Authorization",
		`the call has no API key; send the header "Authorization: Bearer KEY"`)
	errCrossOrigin = apierror.New(apiv1.ErrorReason_ERROR_REASON_CROSS_ORIGIN,
		`only Dakik's own pages can sign in and use the cookie; send the header "Authorization: Bearer KEY"`)
)

// authorize lets a call through only if its caller has one of the roles that the method names, or the method is open
// to anyone. It runs before the request is read, and ends a stream when its credential ends or the server stops serving.
func authorize(serving context.Context, gate *auth.Gate, jar cookies) connect.ServerInterceptor {
	return func(next connect.ServerFunc) connect.ServerFunc {
		return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
			rule := ruleOf(spec)

			if rule.GetAnyone() {
				if isCrossOrigin(ctx) && spec.IdempotencyLevel != connect.IdempotencyNoSideEffects {
					return errCrossOrigin
				}

				return next(ctx, spec, stream)
			}

			caller, credential, err := identify(ctx, gate, jar)
			if err != nil {
				return err
			}

			if err := permit(caller, spec.Procedure, rule); err != nil {
				return err
			}

			ctx = auth.WithCaller(audit.WithActor(ctx, caller.Actor), caller)

			if spec.StreamType == connect.StreamTypeUnary {
				return next(ctx, spec, stream)
			}

			ctx, end := context.WithCancelCause(ctx)
			defer end(nil)

			go func() { end(gate.AwaitEnd(ctx, caller, credential)) }()

			defer context.AfterFunc(serving, func() {
				end(apierror.New(apiv1.ErrorReason_ERROR_REASON_SHUTTING_DOWN, "this replica is shutting down; connect again"))
			})()

			err = next(ctx, spec, stream)

			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

func callerOf(ctx context.Context) auth.Caller {
	return auth.CallerFrom(ctx)
}

func identify(ctx context.Context, gate *auth.Gate, jar cookies) (auth.Caller, auth.Credential, error) {
	credential, err := credentialOf(ctx, jar)
	if err != nil {
		return auth.Caller{}, credential, err
	}

	caller, err := gate.Authenticate(ctx, credential)

	return caller, credential, err
}

// credentialOf never falls back on the cookie if there is a bearer, however wrong that is.
func credentialOf(ctx context.Context, jar cookies) (auth.Credential, error) {
	call, _ := connect.CallInfoForServerContext(ctx)

	scheme, secret, _ := strings.Cut(call.RequestHeader().Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); strings.EqualFold(scheme, "Bearer") && secret != "" {
		return auth.Credential{Bearer: secret}, nil
	}

	if !call.RequestHeader().Has("Cookie") {
		return auth.Credential{}, errNoCredential
	}

	switch held, err := jar.ofCall(ctx); {
	case err != nil:
		return auth.Credential{}, err
	case held.value == "":
		return auth.Credential{}, errNoCredential
	case isCrossOrigin(ctx):
		return auth.Credential{}, errCrossOrigin
	default:
		return auth.Credential{SignIn: held.value}, nil
	}
}

// ruleOf is nil for a method without the option.
func ruleOf(spec connect.Spec) *apiv1.Access {
	method, ok := spec.Schema.(protoreflect.MethodDescriptor)
	if !ok {
		return nil
	}

	return proto.GetExtension(method.Options(), apiv1.E_Access).(*apiv1.Access)
}

// permit denies a method that names no roles, so that forgetting the option locks the method rather than opening it.
func permit(caller auth.Caller, procedure string, rule *apiv1.Access) error {
	if caller.HasAny(rule.GetRoles()) {
		return nil
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING, "%s needs one of the roles %v", procedure, rule.GetRoles())
}
