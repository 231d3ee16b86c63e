package server

import (
	"context"
	"strings"

	"connectrpc.com/connect/v2"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/server/internal/httpauth"
)

// signInHandler serves SignInService.
type signInHandler struct {
	authenticator *auth.Authenticator
	guard         *httpauth.Guard
	mail          *notification.Service
	oidcAvailable bool
}

func (h signInHandler) GetSignIn(ctx context.Context, _ *adminv1.GetSignInRequest) (*adminv1.GetSignInResponse, error) {
	response := &adminv1.GetSignInResponse{LinkAvailable: h.mail.CanMailLinks(), OidcAvailable: h.oidcAvailable}

	caller, err := h.guard.OptionalCaller(ctx)
	if err != nil {
		return nil, err
	}

	if caller != nil {
		response.Caller, response.ActorId = caller.Encode(), caller.ID
	}

	return response, nil
}

func (h signInHandler) SignInWithKey(ctx context.Context, request *adminv1.SignInWithKeyRequest) (*adminv1.SignInWithKeyResponse, error) {
	cookie, err := h.guard.CallCookie(ctx)
	if err != nil {
		return nil, err
	}

	signIn, err := h.authenticator.SignInWithKey(ctx, strings.TrimSpace(request.GetApiKey()), cookie.Value)
	if err != nil {
		return nil, err
	}

	cookie.Set(responseHeaders(ctx), signIn.Secret, signIn.Lifetime)

	return &adminv1.SignInWithKeyResponse{Caller: signIn.Caller.Encode()}, nil
}

func (h signInHandler) RequestSignInLink(
	ctx context.Context, request *adminv1.RequestSignInLinkRequest,
) (*adminv1.RequestSignInLinkResponse, error) {
	return h.mail.RequestSignInLink(ctx, request)
}

func (h signInHandler) SignInWithLink(ctx context.Context, request *adminv1.SignInWithLinkRequest) (*adminv1.SignInWithLinkResponse, error) {
	cookie, err := h.guard.CallCookie(ctx)
	if err != nil {
		return nil, err
	}

	signIn, returnTo, err := h.authenticator.SignInWithLink(ctx, auth.Link(request.GetToken()), cookie.Value)
	if err != nil {
		return nil, err
	}

	cookie.Set(responseHeaders(ctx), signIn.Secret, signIn.Lifetime)

	return &adminv1.SignInWithLinkResponse{Caller: signIn.Caller.Encode(), ReturnTo: returnTo}, nil
}

func (h signInHandler) SignOut(ctx context.Context, _ *adminv1.SignOutRequest) (*adminv1.SignOutResponse, error) {
	cookie, err := h.guard.CallCookie(ctx)
	if err != nil {
		return nil, err
	}

	if err := h.authenticator.SignOut(ctx, cookie.Value); err != nil {
		return nil, err
	}

	cookie.Remove(responseHeaders(ctx))

	return &adminv1.SignOutResponse{}, nil
}

func responseHeaders(ctx context.Context) *connect.Header {
	call, _ := connect.CallInfoForServerContext(ctx)

	return call.ResponseHeader()
}
