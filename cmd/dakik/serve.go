package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

// shortestAdminKey is where a chosen key stops drawing a warning.
const shortestAdminKey = 20

type serveCommand struct {
	Listen     string   `default:"127.0.0.1:8080" help:"The address of the one port that carries everything."`
	PublicURL  string   `placeholder:"URL" help:"Where users reach the server, if not at the address that it listens on."`
	TLSCert    string   `placeholder:"FILE" and:"tls" help:"A PEM certificate chain, to serve HTTPS."`
	TLSKey     string   `placeholder:"FILE" and:"tls" help:"The certificate's PEM private key."`
	CORSOrigin []string `placeholder:"ORIGIN" help:"An origin whose pages may call the API, such as https://ops.example.org."`
	AdminKey   string   `placeholder:"KEY" help:"A secret to accept as an admin key. Without it, the first start prints one."`

	databaseFlags

	RunRetention      duration `group:"Retention" default:"90d" help:"How long ended runs and holds are kept; 0 is for ever."`
	EventRetention    duration `group:"Retention" default:"7d" help:"How long events are kept; 0 is for ever."`
	WorkflowRetention duration `group:"Retention" default:"30d" help:"How long executions are kept after their end; 0 is for ever."`
	AuditRetention    duration `group:"Retention" default:"0" help:"How long audit entries are kept; 0 is for ever."`

	signInFlags
	brokerFlags
	mailFlags
	logFlags
}

func (c *serveCommand) Validate() error {
	c.AdminKey = strings.TrimSpace(c.AdminKey)
	if strings.ContainsFunc(c.AdminKey, func(letter rune) bool { return letter <= ' ' || letter > '~' }) {
		return errors.New("--admin-key travels in a header, so it must be ASCII with no spaces")
	}

	if c.PublicURL != "" && !isWebAddress(c.PublicURL) {
		return errors.New("--public-url must be http:// or https:// and a host, as in https://dakik.example.org")
	}

	for i, origin := range c.CORSOrigin {
		// A browser sends no slash at the end, so an origin with one would never match.
		c.CORSOrigin[i] = strings.TrimSuffix(origin, "/")

		if origin != "*" && (!isWebAddress(origin) || strings.Count(c.CORSOrigin[i], "/") != 2) {
			return fmt.Errorf("--cors-origin %q must be a scheme and a host, as in https://ops.example.org", origin)
		}
	}

	return nil
}

func (c *serveCommand) Run(ctx context.Context, terminal console) error {
	return c.logging(terminal.err, func(logger *slog.Logger) error { return c.serve(ctx, terminal, logger) })
}

func (c *serveCommand) serve(ctx context.Context, terminal console, logger *slog.Logger) error {
	if c.AdminKey != "" && len(c.AdminKey) < shortestAdminKey {
		logger.Warn("--admin-key is short enough to guess; use at least 20 random characters outside a trial")
	}

	mail, err := c.mailSetup(logger)
	if err != nil {
		return err
	}

	signIn, err := c.signInSetup()
	if err != nil {
		return err
	}

	brokers, err := c.brokers()
	if err != nil {
		return err
	}

	return service{
		signIn:      signIn,
		brokers:     brokers,
		publicURL:   c.PublicURL,
		mail:        mail,
		mailTick:    c.NotificationTick,
		logger:      logger,
		collector:   c.OTLPEndpoint,
		listen:      c.Listen,
		tlsCert:     c.TLSCert,
		tlsKey:      c.TLSKey,
		corsOrigins: c.CORSOrigin,
		adminKey:    c.AdminKey,
		databaseURL: c.DatabaseURL,
		retention: app.Retention{
			Runs: time.Duration(c.RunRetention), Events: time.Duration(c.EventRetention), Audit: time.Duration(c.AuditRetention),
			Executions: time.Duration(c.WorkflowRetention),
		},
		startDatabase: func(ctx context.Context) (*builtin.Server, error) { return c.startDatabase(ctx, logger) },
		whileServing: func(ctx context.Context, _ *app.Replica, address, newAdminKey string) error {
			fmt.Fprintf(terminal.out, "Dakik is serving at %s\n", cmp.Or(c.PublicURL, address))

			if newAdminKey != "" {
				fmt.Fprintf(terminal.out, "\nThis is the first admin key. Keep it: it is not shown again.\n\n"+
					"  export DAKIK_API_KEY=%s\n\n", newAdminKey)
			}

			<-ctx.Done()

			return nil
		},
	}.run(ctx)
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)

	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" && address.User == nil
}
