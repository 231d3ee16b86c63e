package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/dakik-dev/dakik/internal/demo"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

type demoCommand struct {
	For         duration `default:"30s" help:"How long to run; 0 runs until Ctrl-C."`
	Listen      string   `default:"127.0.0.1:0" help:"The address to serve on. Port 0 is any that is free."`
	PostgresBin string   `placeholder:"DIR" help:"The folder of PostgreSQL's programs."`
}

func (c *demoCommand) Run(ctx context.Context, terminal console) error {
	logger := slog.New(slog.NewTextHandler(terminal.err, &slog.HandlerOptions{Level: slog.LevelWarn}))

	return service{
		logger:   logger,
		listen:   c.Listen,
		mailTick: time.Minute,
		startDatabase: func(ctx context.Context) (*builtin.Server, error) {
			return builtin.StartTemporary(ctx, builtin.Config{BinDir: c.PostgresBin, Logger: logger})
		},
		whileServing: func(ctx context.Context, address, adminKey string) error {
			fmt.Fprintf(terminal.out, "Dakik is serving a throwaway database. To look in from another terminal:\n\n"+
				"  export DAKIK_URL=%s DAKIK_API_KEY=%s\n  dakik run list\n\n", address, adminKey)

			if c.For > 0 {
				var cancel context.CancelFunc

				ctx, cancel = context.WithTimeout(ctx, time.Duration(c.For))
				defer cancel()
			}

			return demo.Run(ctx, demo.Config{URL: address, AdminKey: adminKey, Out: terminal.out})
		},
	}.run(ctx)
}
