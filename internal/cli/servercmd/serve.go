// Package servercmd has the commands that run a server or open its database: serve, demo, backup, restore and write-off.
//
// They check flags and print. Package app does the work.
package servercmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/tracing"
)

// minAdminKeyLength is where a chosen key stops drawing a warning.
const minAdminKeyLength = 20

// Serve is the command "dakik serve".
type Serve struct {
	Listen     string   `default:"127.0.0.1:8080" help:"The address of the one port that carries everything."`
	PublicURL  string   `placeholder:"URL" help:"Where users reach the server, if not at the address that it listens on."`
	TLSCert    string   `placeholder:"FILE" and:"tls" help:"A PEM certificate chain, to serve HTTPS. A renewed one is loaded without a restart."`
	TLSKey     string   `placeholder:"FILE" and:"tls" help:"The certificate's PEM private key."`
	CORSOrigin []string `placeholder:"ORIGIN" help:"An origin whose pages may call the API, such as https://ops.example.org."`
	AdminKey   string   `placeholder:"KEY" help:"A secret to accept as an admin key. Without it, the first start prints one."`

	databaseFlags

	RunRetention      arg.Duration `group:"Retention" default:"90d" help:"How long ended runs and holds are kept; 0 is for ever."`
	UsageRetention    arg.Duration `group:"Retention" default:"1827d" help:"How long usage is kept, or as long as runs if that is longer; 0 is for ever."`
	EventRetention    arg.Duration `group:"Retention" default:"7d" help:"How long events are kept; 0 is for ever."`
	WorkflowRetention arg.Duration `group:"Retention" default:"30d" help:"How long executions are kept after their end; 0 is for ever."`
	AuditRetention    arg.Duration `group:"Retention" default:"0" help:"How long audit entries are kept; 0 is for ever."`

	signInFlags
	brokerFlags
	mailFlags
	logFlags
}

// Validate is Kong's hook for the flags that need no file.
func (c *Serve) Validate() error {
	c.AdminKey = strings.TrimSpace(c.AdminKey)
	if strings.ContainsFunc(c.AdminKey, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("--admin-key travels in a header, so it must be ASCII with no spaces")
	}

	if c.PublicURL != "" && !isHTTPURL(c.PublicURL) {
		return errors.New("--public-url must be http:// or https:// and a host, as in https://dakik.example.org")
	}

	if _, rest, _ := strings.Cut(strings.TrimRight(c.PublicURL, "/"), "://"); strings.ContainsAny(rest, "/?#") {
		return errors.New("--public-url must end after the host and the port, since the panel and its sign-in work only at the root; " +
			"give Dakik a name of its own, as in https://dakik.example.org")
	}

	for i, origin := range c.CORSOrigin {
		// A browser sends no slash at the end, so an origin with one would never match.
		c.CORSOrigin[i] = strings.TrimSuffix(origin, "/")

		if origin != "*" && (!isHTTPURL(origin) || strings.Count(c.CORSOrigin[i], "/") != 2) {
			return fmt.Errorf("--cors-origin %q must be a scheme and a host, as in https://ops.example.org", origin)
		}
	}

	return nil
}

// Run serves until ctx ends.
func (c *Serve) Run(ctx context.Context, term output.Console, vars kong.Vars) error {
	return c.withLogger(term.Err, func(logger *slog.Logger) error {
		if c.AdminKey != "" && len(c.AdminKey) < minAdminKeyLength {
			logger.Warn("--admin-key is short enough to guess; use at least 20 random characters outside a trial")
		}

		limitMemory(logger)

		config, err := c.ReplicaConfig(vars["version"], logger)
		if err != nil {
			return err
		}

		return app.Process{
			Replica:      config,
			Database:     c.database(),
			Listen:       c.Listen,
			TLSCert:      c.TLSCert,
			TLSKey:       c.TLSKey,
			AdminKey:     c.AdminKey,
			OTLPEndpoint: tracing.Endpoint(c.OTLPEndpoint, logger),
			WhileServing: func(ctx context.Context, _ *app.Replica, address, newAdminKey string) error {
				fmt.Fprintf(term.Out, "Dakik is serving at %s\n", cmp.Or(c.PublicURL, address))

				if newAdminKey != "" {
					fmt.Fprintf(term.Out, "\nThis is the first admin key. Keep it: it is not shown again.\n\n"+
						"  export DAKIK_API_KEY=%s\n\n", newAdminKey)
				}

				<-ctx.Done()

				return nil
			},
		}.Run(ctx)
	})
}

// ReplicaConfig checks the flags that describe the replica, and builds its mailer and brokers.
func (c *Serve) ReplicaConfig(version string, logger *slog.Logger) (config app.Config, err error) {
	config = app.Config{
		Logger:      logger,
		Version:     version,
		CORSOrigins: c.CORSOrigin,
		PublicURL:   c.PublicURL,
		MailTick:    c.NotificationTick,
		Retention: app.Retention{
			Runs: time.Duration(c.RunRetention), Events: time.Duration(c.EventRetention), Audit: time.Duration(c.AuditRetention),
			Executions: time.Duration(c.WorkflowRetention), Usage: time.Duration(c.UsageRetention),
		},
	}

	if config.Mail, err = c.mailSetup(logger); err != nil {
		return config, err
	}

	if config.SignIn, err = c.signInSetup(); err != nil {
		return config, err
	}

	config.Brokers, err = c.brokers(logger)

	return config, err
}

func isHTTPURL(text string) bool {
	address, err := url.Parse(text)

	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" && address.User == nil
}
