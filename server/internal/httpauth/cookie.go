package httpauth

import (
	"context"
	"net/http"
	"time"

	"connectrpc.com/connect/v2"
)

// Cookie is one of a browser's cookies.
type Cookie struct {
	// Value is empty if the browser does not have the cookie.
	Value string

	name   string
	secure bool
}

// FindCookie looks in a request's Cookie headers. Browsers share cookies between the ports of a host, so the name says
// which installation a cookie belongs to.
func (g *Guard) FindCookie(ctx context.Context, headers []string, purpose string) (Cookie, error) {
	installation, err := g.authenticator.InstallationID(ctx)
	if err != nil {
		return Cookie{}, err
	}

	found := Cookie{name: "dakik_" + installation + "_" + purpose, secure: g.secureCookies}
	if g.secureCookies {
		found.name = "__Host-" + found.name
	}

	// Unlike ParseCookie, this skips the malformed cookies of the host's other programs.
	request := http.Request{Header: http.Header{"Cookie": headers}}
	if sent, err := request.Cookie(found.name); err == nil {
		found.Value = sent.Value
	}

	return found, nil
}

// SignInCookie finds the cookie that holds the secret of a sign-in.
func (g *Guard) SignInCookie(ctx context.Context, headers []string) (Cookie, error) {
	return g.FindCookie(ctx, headers, "sign_in")
}

// CallCookie is SignInCookie for a Connect call.
func (g *Guard) CallCookie(ctx context.Context) (Cookie, error) {
	call, _ := connect.CallInfoForServerContext(ctx)

	return g.SignInCookie(ctx, call.RequestHeader().Values("Cookie"))
}

// Header is what Connect's and net/http's headers have in common.
type Header interface {
	Add(name, value string)
}

// Set gives the browser the cookie. It is Lax and not Strict, since a browser comes back from the OIDC provider, and
// from a mail, by way of another site.
func (c Cookie) Set(response Header, value string, lifetime time.Duration) {
	response.Add("Set-Cookie", (&http.Cookie{
		Name: c.name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteLaxMode,
	}).String())
}

// Remove has the browser delete the cookie.
func (c Cookie) Remove(response Header) {
	c.Set(response, "", -time.Second)
}
