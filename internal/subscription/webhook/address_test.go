package webhook

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Nothing in this file connects or looks up a name.

func TestAddresses(t *testing.T) {
	for want, hosts := range map[error][]string{
		nil: {"127.0.0.1", "::1", "10.1.2.3", "192.168.1.9", "fd12::1", "203.0.113.7", "64:ff9b::203.0.113.7"},
		ErrForbidden: {
			"169.254.169.254", "169.254.0.1", "fe80::1", "febf::1", "::ffff:169.254.169.254", "::169.254.169.254", "64:ff9b::a9fe:a9fe",
			"64:ff9b:1::a9fe:a9fe", "fd00:ec2::254", "fd00:ec2::254%eth0", "100.100.100.200", "0.0.0.0", "::", "224.0.0.1", "ff02::1", "255.255.255.255",
		},
	} {
		for _, host := range hosts {
			address := net.JoinHostPort(host, "80")

			assert.Equal(t, want, CheckURL((&url.URL{Scheme: "http", Host: address}).String()), host)
			assert.Equal(t, want, checkConnection("tcp", address, nil), host)
		}
	}
}

func TestWhatIsNoURL(t *testing.T) {
	for _, text := range []string{
		"example.org/hook", "ftp://example.org", "https://", "https://:443", "http://example.org:0", "http://example.org:70000", "http://a b/",
		"http://2852039166/", "http://0xa9fea9fe/", "http://0251.0376.0251.0376/", "http://169.254.169.254./",
	} {
		require.ErrorIs(t, CheckURL(text), ErrNotAURL, text)
	}

	assert.NoError(t, CheckURL("HTTPS://user:password@chat1.example.org:8443/hooks/1?sig=2"))
}

func TestOnlyHTTPSUsesTheProxy(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://proxy.example.org:3128")
	t.Setenv("HTTP_PROXY", "http://proxy.example.org:3128")
	t.Setenv("NO_PROXY", "inside.example.org")
	t.Setenv("https_proxy", "")
	t.Setenv("no_proxy", "")

	client := NewClient()
	client.lookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host == "link-local.example.org" {
			return []netip.Addr{netip.MustParseAddr("169.254.0.1")}, nil
		}

		return nil, errors.New("only the proxy knows")
	}

	for target, want := range map[string]struct {
		proxied bool
		err     error
	}{
		"https://chat.example.org":       {proxied: true},
		"http://chat.example.org":        {},
		"https://inside.example.org":     {},
		"https://link-local.example.org": {err: ErrForbidden},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, target, nil)
		require.NoError(t, err)

		proxy, err := client.proxy(request)
		assert.Equal(t, want.err, err, target)
		assert.Equal(t, want.proxied, proxy != nil, target)
	}
}

func TestFailuresBeforeAConnection(t *testing.T) {
	for want, err := range map[string]error{
		"the host's name was not found":      &net.DNSError{Name: "secret.example.org", IsNotFound: true},
		"timeout: no answer came within 15s": context.DeadlineExceeded,
		"the host " + ErrForbidden.Error():   ErrForbidden,
	} {
		assert.EqualError(t, explain(&url.Error{URL: "https://secret.example.org", Err: &net.OpError{Op: "dial", Err: err}}), want)
	}
}
