// Package webhook posts messages that are signed as Standard Webhooks says.
//
// An admin chooses the URL, so the server must not become a way to read what only it can reach. No redirect is followed,
// nothing of an answer is kept but its status code, and some addresses are never connected to (address.go). A URL is often a
// secret itself, so no error quotes any part of it (failure.go).
package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/net/http/httpproxy"
)

const (
	timeout        = 15 * time.Second
	lookupTimeout  = 2 * time.Second
	maxHeaderBytes = 64 << 10
	secretBytes    = 32
)

// NewSecret returns a secret to sign with.
func NewSecret() string {
	key := make([]byte, secretBytes)
	_, _ = rand.Read(key) // It never fails.

	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// Request is one message to one receiver.
type Request struct {
	URL, Secret string
	// ID is the same in each try of a message.
	ID string
	// At is the time of this try. A receiver refuses one that is far from its own.
	At time.Time
	// Body is JSON.
	Body []byte
}

// Client is safe for concurrent use.
type Client struct {
	http     *http.Client
	proxyFor func(*url.URL) (*url.URL, error)
	lookUp   func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// NewClient returns a client that obeys HTTPS_PROXY and NO_PROXY.
func NewClient() *Client {
	c := &Client{proxyFor: httpproxy.FromEnvironment().ProxyFunc(), lookUp: net.DefaultResolver.LookupNetIP}
	c.http = &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: c.proxy, DialContext: (&net.Dialer{Control: checkConnection}).DialContext,
			// The timeout ends only the request, and not a handshake that it has begun.
			TLSHandshakeTimeout: timeout,
			// Messages are rare, and net/http logs what arrives on an idle connection.
			DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes,
		},
	}

	return c
}

// Post tries once. Its error is fit to be logged and shown.
func (c *Client) Post(ctx context.Context, message Request) error {
	request, err := sign(ctx, message)
	if err != nil {
		return err
	}

	response, err := c.http.Do(request)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()

	if response.StatusCode/100 != 2 {
		return StatusError(response.StatusCode)
	}

	return nil
}

func sign(ctx context.Context, message Request) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, message.URL, bytes.NewReader(message.Body))
	if err != nil {
		return nil, fmt.Errorf("the URL %w", ErrNotAURL)
	}

	signer, err := standardwebhooks.NewWebhook(message.Secret)
	if err != nil {
		return nil, err
	}

	signature, err := signer.Sign(message.ID, message.At, message.Body)

	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Dakik")
	request.Header.Set(standardwebhooks.HeaderWebhookID, message.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(message.At.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)

	return request, err
}

// checkConnection sees the address after its lookup, so a name cannot change its answer between the check and the use.
func checkConnection(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}

	return checkAddress(target.Addr())
}

// proxy is only for https. A proxy does its own lookup, which checkConnection cannot see; but through a tunnel nothing is
// posted to a host that has no certificate for the name, and a metadata service has none.
func (c *Client) proxy(request *http.Request) (*url.URL, error) {
	if request.URL.Scheme != "https" {
		return nil, nil
	}

	proxy, err := c.proxyFor(request.URL)
	if proxy == nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(request.Context(), lookupTimeout)
	defer cancel()

	// On many networks only the proxy can look up outside names.
	addresses, _ := c.lookUp(ctx, "ip", request.URL.Hostname())
	for _, address := range addresses {
		if err := checkAddress(address); err != nil {
			return nil, err
		}
	}

	return proxy, nil
}
