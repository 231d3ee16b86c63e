package smtp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"time"

	"golang.org/x/time/rate"

	"github.com/dakik-dev/dakik/internal/mail"
)

const defaultTimeout = 2 * time.Minute

// Config says how to reach the mail server.
type Config struct {
	// URL is smtp://user:password@host:587 or smtps://user:password@host:465, with the optional parameters tls=none
	// and auth=plain or auth=login.
	URL string
	// Timeout bounds connecting and logging in. 0 is two minutes.
	Timeout time.Duration
	// RatePerMinute spaces the mails of all sessions evenly. 0 is no limit.
	RatePerMinute int
	OAuth         OAuth
	// RootCAs replaces the system's authorities, for the mail server and the token service.
	RootCAs *x509.CertPool
}

// Mailer is a mail.Mailer that speaks SMTP.
type Mailer struct {
	endpoint endpoint
	tls      *tls.Config
	hostname string
	timeout  time.Duration
	limiter  *rate.Limiter
	// tokens is nil without OAuth.
	tokens *tokenCache
}

// New checks the configuration, and does not connect.
func New(config Config) (*Mailer, error) {
	endpoint, err := parseEndpoint(config.URL)
	if err != nil {
		return nil, err
	}

	tokens, err := newTokenCache(config.OAuth, config.RootCAs)
	if err != nil {
		return nil, err
	}

	if err := endpoint.checkLogin(tokens != nil); err != nil {
		return nil, err
	}

	if config.Timeout < 0 {
		return nil, errors.New("--smtp-timeout must not be negative")
	}

	if config.RatePerMinute < 0 {
		return nil, errors.New("--mail-rate must be a number of mails a minute, or 0 for no limit")
	}

	limit := rate.Inf
	if config.RatePerMinute > 0 {
		limit = rate.Limit(config.RatePerMinute) / 60
	}

	hostname, _ := os.Hostname()

	return &Mailer{
		endpoint: endpoint,
		tls:      &tls.Config{ServerName: endpoint.host, RootCAs: config.RootCAs},
		hostname: hostname,
		timeout:  cmp.Or(config.Timeout, defaultTimeout),
		limiter:  rate.NewLimiter(limit, 1),
		tokens:   tokens,
	}, nil
}

// Session returns a session that has not connected yet.
func (m *Mailer) Session() mail.Session {
	return &session{mailer: m}
}
