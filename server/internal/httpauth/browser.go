package httpauth

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	connectcors "connectrpc.com/cors"
	"github.com/rs/cors"
)

// securityHeaders let a page load only Dakik's own files, and let no other page frame or embed them. Inline styles are for
// the panel's components and for the mail preview, whose srcdoc frame inherits the policy.
var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
		"font-src 'self' data:; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	// A handler whose answer is the same for everybody sets its own.
	"Cache-Control": "no-store",
}

type crossOriginKey struct{}

// ProtectBrowsers adds the security headers, and flags the requests of other origins' pages. Those are not refused
// here, because they may call with a key.
func ProtectBrowsers(publicURL string, next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()

	// Behind a proxy that changes the Host header, nothing else may show that a page is Dakik's own.
	if public, err := url.Parse(strings.ToLower(publicURL)); err == nil {
		_ = protection.AddTrustedOrigin(public.Scheme + "://" + public.Host) // Without a public URL, none is trusted.
	}

	secure := isHTTPS(publicURL)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A browser names its origin in every POST, so this is a program, which need not pay for any of it.
		if r.Method == http.MethodPost && r.Header["Origin"] == nil && r.Header["Sec-Fetch-Site"] == nil {
			next.ServeHTTP(w, r)

			return
		}

		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}

		if secure {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}

		// Every request is judged as a write, since the cookie is not for other origins' reads either.
		if protection.Check(&http.Request{Method: http.MethodPost, URL: r.URL, Host: r.Host, Header: r.Header}) != nil {
			r = r.WithContext(context.WithValue(r.Context(), crossOriginKey{}, true))
		}

		next.ServeHTTP(w, r)
	})
}

func isCrossOrigin(ctx context.Context) bool {
	return ctx.Value(crossOriginKey{}) != nil
}

func isHTTPS(address string) bool {
	return strings.HasPrefix(strings.ToLower(address), "https:")
}

// AllowOrigins lets the pages of those origins call the API with a key.
func AllowOrigins(origins []string, next http.Handler) http.Handler {
	// To the library, no origins means every origin.
	if len(origins) == 0 {
		return next
	}

	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: connectcors.AllowedMethods(),
		AllowedHeaders: append(connectcors.AllowedHeaders(), "Authorization"),
		ExposedHeaders: connectcors.ExposedHeaders(),
		MaxAge:         7200,
	}).Handler(next)
}
