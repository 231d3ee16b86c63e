package server

import (
	"context"
	"errors"
	"strings"

	"connectrpc.com/connect/v2"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/notification"
)

// signInHandler serves SignInService.
type signInHandler struct {
	gate          *auth.Gate
	cookies       cookies
	mail          *notification.Service
	oidcAvailable bool
}

func (h signInHandler) GetSignIn(ctx context.Context, _ *adminv1.GetSignInRequest) (*adminv1.GetSignInResponse, error) {
	response := &adminv1.GetSignInResponse{LinkAvailable: h.mail.CanMailLinks(), OidcAvailable: h.oidcAvailable}

	caller, _, err := identify(ctx, h.gate, h.cookies)
	if err == nil {
		response.Caller = caller.Encode()
	} else if !auth.Unrecognised(err) && !errors.Is(err, errNoCredential) && !errors.Is(err, errCrossOrigin) {
		return nil, err
	}

	return response, nil
}

func (h signInHandler) SignInWithKey(ctx context.Context, request *adminv1.SignInWithKeyRequest) (*adminv1.SignInWithKeyResponse, error) {
	held, err := h.cookies.ofCall(ctx)
	if err != nil {
		return nil, err
	}

	begun, err := h.gate.SignInWithKey(ctx, strings.TrimSpace(request.GetApiKey()), held.value)
	if err != nil {
		return nil, err
	}

	held.set(responseHeaders(ctx), begun.Secret, begun.Lifetime)

	return &adminv1.SignInWithKeyResponse{Caller: begun.Caller.Encode()}, nil
}

func (h signInHandler) RequestSignInLink(
	ctx context.Context, request *adminv1.RequestSignInLinkRequest,
) (*adminv1.RequestSignInLinkResponse, error) {
	return h.mail.RequestSignInLink(ctx, request)
}

func (h signInHandler) SignInWithLink(ctx context.Context, request *adminv1.SignInWithLinkRequest) (*adminv1.SignInWithLinkResponse, error) {
	held, err := h.cookies.ofCall(ctx)
	if err != nil {
		return nil, err
	}

	begun, returnTo, err := h.gate.SignInWithLink(ctx, auth.Link(request.GetToken()), held.value)
	if err != nil {
		return nil, err
	}

	held.set(responseHeaders(ctx), begun.Secret, begun.Lifetime)

	return &adminv1.SignInWithLinkResponse{Caller: begun.Caller.Encode(), ReturnTo: returnTo}, nil
}

func (h signInHandler) SignOut(ctx context.Context, _ *adminv1.SignOutRequest) (*adminv1.SignOutResponse, error) {
	held, err := h.cookies.ofCall(ctx)
	if err != nil {
		return nil, err
	}

	if err := h.gate.SignOut(ctx, held.value); err != nil {
		return nil, err
	}

	held.remove(responseHeaders(ctx))

	return &adminv1.SignOutResponse{}, nil
}

func responseHeaders(ctx context.Context) *connect.Header {
	call, _ := connect.CallInfoForServerContext(ctx)

	return call.ResponseHeader()
}
