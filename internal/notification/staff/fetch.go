package staff

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

const maxRedirects = 10

var (
	errOtherOrigin = errors.New("it points to another scheme, host or port than --staff-url's, which is not followed")
	errRedirects   = errors.New("it redirects too many times")
)

// fetch adds one page to the day, and returns the next page, if there is one.
func (c *Client) fetch(ctx context.Context, page *url.URL, day *peopleList) (*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return nil, errors.New("its URL is malformed")
	}

	request.Header.Set("Accept", "application/json")

	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}

	response, err := c.http.Do(request)
	if err != nil {
		return nil, redact(ctx, err)
	}
	defer response.Body.Close()

	switch status := response.StatusCode; status {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("it answered with status %d; check --staff-token", status)
	default:
		return nil, fmt.Errorf("it answered with status %d, not with 200 and a list", status)
	}

	body, err := io.ReadAll(io.LimitReader(response.Body, int64(maxBytes-day.bytes+1)))
	if err != nil {
		return nil, redact(ctx, err)
	}

	// A page's URL counts too, since it is kept to find loops.
	if day.bytes += len(body) + len(page.RequestURI()); day.bytes > maxBytes {
		return nil, fmt.Errorf("the day's pages come to more than %d MiB", maxBytes>>20)
	}

	if err := day.add(body); err != nil {
		return nil, err
	}

	return nextPage(response, page)
}

func nextPage(response *http.Response, page *url.URL) (*url.URL, error) {
	target, found, err := nextLink(strings.Join(response.Header.Values("Link"), ","))
	if err != nil || !found {
		return nil, err
	}

	// After a redirect, a relative link starts from where the redirect led.
	next, err := response.Request.URL.Parse(target)
	if err != nil {
		return nil, errLink
	}

	if origin(next) != origin(page) {
		return nil, errOtherOrigin
	}

	next.User, next.Fragment = page.User, ""

	return next, nil
}

// checkRedirect is stricter than net/http, which would give the token to a subdomain, another port or plain HTTP.
func checkRedirect(request *http.Request, earlier []*http.Request) error {
	if origin(request.URL) != origin(earlier[0].URL) {
		return errOtherOrigin
	}

	if len(earlier) > maxRedirects {
		return errRedirects
	}

	request.URL.User = earlier[0].URL.User

	return nil
}

func origin(page *url.URL) [3]string {
	port := "80"
	if page.Scheme == "https" {
		port = "443"
	}

	return [3]string{page.Scheme, strings.ToLower(page.Hostname()), cmp.Or(page.Port(), port)}
}

// redact lets through only the errors that are known to quote neither the URL nor the answer.
func redact(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network
	}

	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate
	}

	for _, known := range []error{errOtherOrigin, errRedirects, http.ErrSchemeMismatch} {
		if errors.Is(err, known) {
			return known
		}
	}

	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("its answer was cut short")
	}

	return errors.New("its answer is not valid HTTP")
}
