package servercmd

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/alecthomas/kong"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/demo"
)

const (
	// demoLinkLifetime outlasts a demo that is left running overnight.
	demoLinkLifetime  = 24 * time.Hour
	demoSignInTimeout = 30 * time.Second
)

// Demo is the command "dakik demo".
type Demo struct {
	For         *arg.Duration `help:"How long to run; 0 runs until Ctrl-C. By default 30s, or until Ctrl-C if somebody has signed in to the panel by then."`
	Listen      string        `default:"127.0.0.1:0" help:"The address to serve on. Port 0 is any that is free."`
	PostgresBin string        `placeholder:"DIR" help:"The folder of PostgreSQL's programs."`
}

// Run serves a temporary database, and plays the demo on it.
func (c *Demo) Run(ctx context.Context, term output.Console, vars kong.Vars) error {
	logger := warningLogger(term)

	services, err := demo.StartFakeServices(ctx)
	if err != nil {
		return err
	}
	defer services.Close()

	// These come from the fake services alone, so that no DAKIK_ variable can point the demo at a real mail server.
	flags := mailFlags{
		NotificationTick: time.Minute,
		SMTPURL:          services.SMTPURL,
		SMTPTimeout:      time.Minute,
		MailFrom:         demo.Sender,
		StaffURL:         services.StaffURL,
		StaffTimeout:     time.Minute,
	}

	mail, err := flags.mailSetup(logger)
	if err != nil {
		return err
	}

	return app.Process{
		Replica: app.Config{
			Logger: logger, Name: "demo", Version: vars["version"], Mail: mail, MailTick: flags.NotificationTick,
			// Its failures are staged, and it tells of them itself.
			AlertLogger: slog.New(slog.DiscardHandler),
		},
		Database: app.Database{Temporary: true, PostgresBin: c.PostgresBin},
		Listen:   c.Listen,
		WhileServing: func(ctx context.Context, replica *app.Replica, address, adminKey string) error {
			link, err := replica.Authenticator.LinkForKey(ctx, adminKey, demoLinkLifetime)
			if err != nil {
				return fmt.Errorf("make the sign-in link: %w", err)
			}

			fmt.Fprintf(term.Out, "Dakik is serving a throwaway database. This link signs you in to its panel, once:\n\n  %s\n\n", link.URL(address))
			fmt.Fprintf(term.Out, "To look in from another terminal:\n\n"+
				"  export DAKIK_URL=%s DAKIK_API_KEY=%s\n  dakik device list\n  dakik run list\n  dakik execution list\n  dakik notification recipients\n\n"+
				"No mail leaves this machine. While the demo runs, read it at %s\n\n", address, adminKey, services.MailboxURL)

			config := demo.Config{URL: address, AdminKey: adminKey, FakeServices: services, Out: term.Out}

			switch {
			case c.For == nil:
				fmt.Fprintf(term.Out, "The demo stops after %s, unless you have signed in by then. --for 0 keeps it running in any case.\n\n", demoSignInTimeout)

				config.SignInTimeout = demoSignInTimeout
			case *c.For > 0:
				fmt.Fprintf(term.Out, "The demo stops after %s. For time to look round, run it with --for 0.\n\n", convert.DurationText(c.For.Proto()))

				var cancel context.CancelFunc

				ctx, cancel = context.WithTimeout(ctx, time.Duration(*c.For))
				defer cancel()
			}

			return demo.Run(ctx, config)
		},
	}.Run(ctx)
}
