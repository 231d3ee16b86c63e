package server

import (
	"context"
	"net/http"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/dakik-dev/dakik/internal/auth"
)

// cookies makes the cookies of an installation.
type cookies struct {
	gate   *auth.Gate
	secure bool
}

// cookie is one of a browser's cookies. Its value is empty if the browser does not have it.
type cookie struct {
	name, value string
	secure      bool
}

// find looks in a request's Cookie headers. Browsers share cookies between the ports of a host, so the name says
// which installation a cookie belongs to.
func (c cookies) find(ctx context.Context, headers []string, purpose string) (cookie, error) {
	installation, err := c.gate.Installation(ctx)
	if err != nil {
		return cookie{}, err
	}

	found := cookie{name: "dakik_" + installation + "_" + purpose, secure: c.secure}
	if c.secure {
		found.name = "__Host-" + found.name
	}

	// Unlike ParseCookie, this skips the malformed cookies of the host's other programs.
	request := http.Request{Header: http.Header{"Cookie": headers}}
	if sent, err := request.Cookie(found.name); err == nil {
		found.value = sent.Value
	}

	return found, nil
}

// signIn finds the cookie that holds the secret of a sign-in.
func (c cookies) signIn(ctx context.Context, headers []string) (cookie, error) {
	return c.find(ctx, headers, "sign_in")
}

// ofCall is signIn for a Connect call.
func (c cookies) ofCall(ctx context.Context) (cookie, error) {
	call, _ := connect.CallInfoForServerContext(ctx)

	return c.signIn(ctx, call.RequestHeader().Values("Cookie"))
}

// headers is the part that Connect's and net/http's have in common.
type headers interface {
	Add(name, value string)
}

// set is Lax and not Strict, since a browser comes back from the OIDC provider, and from a mail, by way of another site.
func (c cookie) set(response headers, value string, lifetime time.Duration) {
	response.Add("Set-Cookie", (&http.Cookie{
		Name: c.name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteLaxMode,
	}).String())
}

func (c cookie) remove(response headers) {
	c.set(response, "", -time.Second)
}
