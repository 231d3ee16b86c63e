package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/demo"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

const (
	// demoLinkLifetime outlasts a demo that is left running overnight.
	demoLinkLifetime = 24 * time.Hour
	demoPatience     = 30 * time.Second
)

type demoCommand struct {
	For         *duration `help:"How long to run; 0 runs until Ctrl-C. By default 30s, or until Ctrl-C if somebody has signed in to the panel by then."`
	Listen      string    `default:"127.0.0.1:0" help:"The address to serve on. Port 0 is any that is free."`
	PostgresBin string    `placeholder:"DIR" help:"The folder of PostgreSQL's programs."`
}

func (c *demoCommand) Run(ctx context.Context, terminal console) error {
	logger := slog.New(slog.NewTextHandler(terminal.err, &slog.HandlerOptions{Level: slog.LevelWarn}))

	office, err := demo.OpenOffice(ctx)
	if err != nil {
		return err
	}
	defer office.Close()

	// These come from the office alone, so that no DAKIK_ variable can point the demo at a real mail server.
	flags := mailFlags{
		NotificationTick: time.Minute,
		SMTPURL:          office.SMTPURL,
		SMTPTimeout:      time.Minute,
		MailFrom:         demo.Sender,
		StaffURL:         office.StaffURL,
		StaffTimeout:     time.Minute,
	}

	mail, err := flags.mailSetup(logger)
	if err != nil {
		return err
	}

	return service{
		logger:   logger,
		name:     "demo",
		listen:   c.Listen,
		mail:     mail,
		mailTick: flags.NotificationTick,
		startDatabase: func(ctx context.Context) (*builtin.Server, error) {
			return builtin.StartTemporary(ctx, builtin.Config{BinDir: c.PostgresBin, Logger: logger})
		},
		whileServing: func(ctx context.Context, self *app.Replica, address, adminKey string) error {
			link, err := self.Gate.LinkForKey(ctx, adminKey, demoLinkLifetime)
			if err != nil {
				return fmt.Errorf("make the sign-in link: %w", err)
			}

			fmt.Fprintf(terminal.out, "Dakik is serving a throwaway database. This link signs you in to its panel, once:\n\n  %s\n\n", link.URL(address))
			fmt.Fprintf(terminal.out, "To look in from another terminal:\n\n"+
				"  export DAKIK_URL=%s DAKIK_API_KEY=%s\n  dakik run list\n  dakik execution list\n  dakik notification recipients\n\n"+
				"No mail leaves this machine. While the demo runs, read it at %s\n\n", address, adminKey, office.MailboxURL)

			config := demo.Config{URL: address, AdminKey: adminKey, Office: office, Out: terminal.out}

			switch {
			case c.For == nil:
				fmt.Fprintf(terminal.out, "The demo stops after %s, unless you have signed in by then. --for 0 keeps it running in any case.\n\n", demoPatience)

				config.Patience = demoPatience
			case *c.For > 0:
				fmt.Fprintf(terminal.out, "The demo stops after %s. For time to look round, run it with --for 0.\n\n", convert.DurationText(c.For.message()))

				var cancel context.CancelFunc

				ctx, cancel = context.WithTimeout(ctx, time.Duration(*c.For))
				defer cancel()
			}

			return demo.Run(ctx, config)
		},
	}.run(ctx)
}
