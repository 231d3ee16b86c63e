package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/continuity"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/tracing"
	"github.com/dakik-dev/dakik/server"
)

const (
	drainTimeout = 5 * time.Second
	flushTimeout = 2 * time.Second
)

// Process is the life of a server process: it listens, opens the database, runs a replica, and drains.
type Process struct {
	// Replica is completed here: DB, Clock, Watcher and Traces are set, Name defaults to the host's and the process id, and
	// PublicURL to the address that is listened on.
	Replica  Config
	Database Database

	Listen          string
	TLSCert, TLSKey string
	AdminKey        string
	// OTLPEndpoint is where traces go, if anywhere.
	OTLPEndpoint string

	// WhileServing is called once calls are accepted, with the admin key if this start made one.
	// The process stops when it returns.
	WhileServing func(ctx context.Context, replica *Replica, address, newAdminKey string) error
}

// Run returns nil if it stopped because ctx ended.
func (p Process) Run(ctx context.Context) error {
	host, _ := os.Hostname() // The process id alone still tells replicas apart in a log.
	p.Replica.Name = cmp.Or(p.Replica.Name, fmt.Sprintf("%s/%d", host, os.Getpid()))

	if p.OTLPEndpoint != "" {
		traces, err := tracing.New(ctx, tracing.Config{
			Endpoint: p.OTLPEndpoint, Replica: p.Replica.Name, Version: p.Replica.Version, Logger: p.Replica.Logger,
		})
		if err != nil {
			return err
		}
		defer p.flush(traces)

		p.Replica.Traces = traces
	}

	err := p.start(ctx)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}

	return err
}

func (p Process) start(ctx context.Context) (err error) {
	tlsConfig, err := p.loadCertificate()
	if err != nil {
		return err
	}

	// The port comes first, so that a second server fails before it has touched anything.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()

	if p.Database.URL == "" {
		database, startErr := p.Database.startBuiltin(ctx, p.Replica.Logger)
		if startErr != nil {
			return startErr
		}

		// If the database dies, the process stops, and Stop says why.
		defer func() { err = errors.Join(err, database.Stop()) }()

		go func() {
			<-database.Done()
			stop()
		}()

		p.Database.URL = database.URL()
	}

	return p.watch(ctx, func(ctx context.Context, config Config) error { return p.serve(ctx, config, tlsConfig, listener) })
}

// watch migrates the database and watches it, and calls serve once it may be served.
func (p Process) watch(ctx context.Context, serve func(context.Context, Config) error) (err error) {
	own, err := postgres.OpenForWatching(ctx, p.Database.URL)
	if err != nil {
		return err
	}
	defer own.Close()

	own.Logger = p.Replica.Logger

	if err := own.Migrate(ctx); err != nil {
		return err
	}

	clock, err := continuity.ReadClock(ctx, own)
	if err != nil {
		return fmt.Errorf("read the database's clock: %w", err)
	}

	config := p.Replica
	config.Clock = clock
	config.Watcher = continuity.NewWatcher(continuity.Config{
		DB: own, Clock: clock, Logger: config.Logger, Replica: config.Name,
		WriteOff: func(ctx context.Context, review column.Review) error {
			return New(Config{DB: own, Clock: clock, Logger: config.Logger}).writeOffLoss(ctx, review)
		},
	})

	// The watcher outlives ctx until calls have drained.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)

	group.Go(func() error { return config.Watcher.Run(watching) })

	err = whileOpen(ctx, config, serve)

	stopWatching()

	if fatal := group.Wait(); fatal != nil {
		return fatal
	}

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()

	if stopErr := config.Watcher.RecordStop(stopping); stopErr != nil && err == nil {
		config.Logger.Warn("cannot record a clean stop", "error", stopErr)
	}

	return err
}

// whileOpen calls serve with the pools that the watcher guards.
func whileOpen(ctx context.Context, config Config, serve func(context.Context, Config) error) (err error) {
	if config.DB, err = config.Watcher.Open(ctx); err != nil {
		return err
	}
	defer config.DB.Close()

	return serve(ctx, config)
}

func (p Process) serve(ctx context.Context, config Config, tlsConfig *tls.Config, listener net.Listener) error {
	address, accept := "http://"+listener.Addr().String(), (*http.Server).Serve

	if tlsConfig != nil {
		address = "https://" + listener.Addr().String()
		accept = func(httpServer *http.Server, listener net.Listener) error {
			return httpServer.ServeTLS(listener, "", "")
		}
	}

	config.OptOutLinks = config.PublicURL != ""
	config.PublicURL = cmp.Or(config.PublicURL, address)

	// The server outlives ctx until WhileServing has returned, and the background work until calls have drained.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()

	running, stopRunning := context.WithCancel(context.WithoutCancel(ctx))
	defer stopRunning()

	replicas := &renewal{config: config}
	replica := replicas.renew(serving)

	if err := replica.Brokers.Register(ctx); err != nil {
		return fmt.Errorf("register the brokers: %w", err)
	}

	newAdminKey, err := replica.Keys.EnsureAdminKey(ctx, p.AdminKey)
	if err != nil {
		return fmt.Errorf("set up the admin key: %w", err)
	}

	httpServer := server.NewHTTPServer(replicas, server.StallTimeout)
	httpServer.TLSConfig, httpServer.ErrorLog = tlsConfig, slog.NewLogLogger(p.Replica.Logger.Handler(), slog.LevelDebug)

	group, ctx := errgroup.WithContext(ctx)

	group.Go(func() error { return replicas.run(serving, running) })
	group.Go(func() error {
		if err := accept(httpServer, listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}

		return nil
	})

	err = p.WhileServing(ctx, replica, address, newAdminKey)

	stopServing()
	drain(httpServer)
	stopRunning()

	return errors.Join(err, group.Wait())
}

// drain lets calls finish, and then cuts off whoever has stalled.
func drain(httpServer *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()

	if httpServer.Shutdown(ctx) != nil {
		httpServer.Close()
	}
}

// flush sends the last spans, unless the collector keeps it waiting.
func (p Process) flush(traces *sdktrace.TracerProvider) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()

	if err := traces.Shutdown(ctx); err != nil {
		p.Replica.Logger.Warn("the last traces are lost", "error", err)
	}
}
