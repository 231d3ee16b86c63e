package smtp

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestHelloName(t *testing.T) {
	for _, test := range []struct{ hostname, local, want string }{
		{"dakik.example.org", "10.0.0.5", "dakik.example.org"},
		{"Dakik-1.Example.ORG.", "10.0.0.5", "dakik-1.example.org"},
		{"dakik", "10.0.0.5", "[10.0.0.5]"},
		{"", "::ffff:10.0.0.5", "[10.0.0.5]"},
		{"localhost", "::1", "[IPv6:::1]"},
		{"localhost.localdomain", "fe80::1%eth0", "[IPv6:fe80::1]"},
		{"laptop.local", "2001:db8::5", "[IPv6:2001:db8::5]"},
		{"10.0.0.9", "10.0.0.5", "[10.0.0.5]"},
		{"my_host.example.org", "10.0.0.5", "[10.0.0.5]"},
		{"-a.example.org", "10.0.0.5", "[10.0.0.5]"},
		{"a..example.org", "10.0.0.5", "[10.0.0.5]"},
		{"çiğdem.example.org", "10.0.0.5", "[10.0.0.5]"},
		{strings.Repeat("a", 64) + ".example.org", "10.0.0.5", "[10.0.0.5]"},
		{strings.Repeat("a.", 130) + "org", "10.0.0.5", "[10.0.0.5]"},
	} {
		assert.Equal(t, test.want, helloName(test.hostname, netip.MustParseAddr(test.local)), test.hostname)
	}
}

func TestTheServerIsNeverToldABareHostName(t *testing.T) {
	for hostname, want := range map[string]string{"dakik": "[127.0.0.1]", "dakik.example.org": "dakik.example.org"} {
		server := smtptest.Start(t)

		mailer, err := New(Config{URL: server.URL})
		require.NoError(t, err)

		mailer.hostname = hostname

		session := mailer.Session()
		require.NoError(t, session.Ready(t.Context()))
		session.Close()

		assert.Equal(t, []string{want}, server.Hellos())
	}
}
