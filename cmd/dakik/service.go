package main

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

	"github.com/jonboulle/clockwork"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
	"github.com/dakik-dev/dakik/internal/tracing"
	"github.com/dakik-dev/dakik/server"
)

const (
	drainTimeout = 5 * time.Second
	flushTimeout = 2 * time.Second
)

// service is the life of a server process, which serve and demo share: port, database, replica, drain.
type service struct {
	logger          *slog.Logger
	listen          string
	tlsCert, tlsKey string
	corsOrigins     []string
	adminKey        string
	retention       app.Retention
	brokers         []broker.Broker
	// name defaults to the host's and the process id.
	name string
	// publicURL defaults to the address that is listened on.
	publicURL string
	mail      notification.Setup
	mailTick  time.Duration
	signIn    app.SignIn
	// collector is where traces go. With none, traces stays nil.
	collector string
	traces    trace.TracerProvider

	databaseURL string
	// startDatabase is called if there is no databaseURL.
	startDatabase func(context.Context) (*builtin.Server, error)

	// whileServing is called once calls are accepted, with the admin key if this start made one.
	// The service stops when it returns.
	whileServing func(ctx context.Context, self *app.Replica, address, newAdminKey string) error
}

// run returns nil if it stopped because ctx ended.
func (s service) run(ctx context.Context) error {
	host, _ := os.Hostname() // The process id alone still tells replicas apart in a log.
	s.name = cmp.Or(s.name, fmt.Sprintf("%s/%d", host, os.Getpid()))

	if s.collector != "" {
		traces, err := tracing.New(ctx, tracing.Config{Endpoint: s.collector, Replica: s.name, Version: version(), Logger: s.logger})
		if err != nil {
			return err
		}
		defer s.flush(traces)

		s.traces = traces
	}

	err := s.start(ctx)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}

	return err
}

func (s service) start(ctx context.Context) (err error) {
	security, err := s.loadCertificate()
	if err != nil {
		return err
	}

	// The port comes first, so that a second server fails before it has touched anything.
	port, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer port.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()

	if s.databaseURL == "" {
		database, startErr := s.startDatabase(ctx)
		if startErr != nil {
			return startErr
		}

		// If the database dies, the service stops, and Stop says why.
		defer func() { err = errors.Join(err, database.Stop()) }()

		go func() {
			<-database.Done()
			stop()
		}()

		s.databaseURL = database.URL()
	}

	db, err := postgres.Open(ctx, s.databaseURL)
	if err != nil {
		return err
	}
	defer db.Close()

	if err := db.Migrate(ctx); err != nil {
		return err
	}

	return s.serve(ctx, db, security, port)
}

func (s service) serve(ctx context.Context, db *postgres.DB, security *tls.Config, port net.Listener) error {
	address, accept := "http://"+port.Addr().String(), (*http.Server).Serve

	if security != nil {
		address = "https://" + port.Addr().String()
		accept = func(web *http.Server, port net.Listener) error { return web.ServeTLS(port, "", "") }
	}

	self := app.New(app.Config{
		DB:          db,
		Clock:       clockwork.NewRealClock(),
		Logger:      s.logger,
		Name:        s.name,
		Traces:      s.traces,
		Version:     version(),
		CORSOrigins: s.corsOrigins,
		Retention:   s.retention,
		PublicURL:   cmp.Or(s.publicURL, address),
		SignIn:      s.signIn,
		Brokers:     s.brokers,
		Mail:        s.mail,
		MailTick:    s.mailTick,
	})

	if err := self.Brokers.Register(ctx); err != nil {
		return fmt.Errorf("register the brokers: %w", err)
	}

	newAdminKey, err := self.Keys.EnsureAdminKey(ctx, s.adminKey)
	if err != nil {
		return fmt.Errorf("set up the admin key: %w", err)
	}

	// The server outlives ctx until whileServing has returned, and the background work until calls have drained.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	running, stopRunning := context.WithCancel(context.WithoutCancel(ctx))
	parts, ctx := errgroup.WithContext(ctx)

	web := server.NewHTTP(self.Handler(serving), server.Patience)
	web.TLSConfig, web.ErrorLog = security, slog.NewLogLogger(s.logger.Handler(), slog.LevelDebug)

	parts.Go(func() error { return self.Lead(serving) })
	parts.Go(func() error {
		self.Run(running)

		return nil
	})
	parts.Go(func() error {
		if err := accept(web, port); !errors.Is(err, http.ErrServerClosed) {
			return err
		}

		return nil
	})

	err = s.whileServing(ctx, self, address, newAdminKey)

	stopServing()
	drain(web)
	stopRunning()

	return errors.Join(err, parts.Wait())
}

// loadCertificate returns nil if TLS is not to be served.
func (s service) loadCertificate() (*tls.Config, error) {
	if s.tlsCert == "" {
		return nil, nil
	}

	certificate, err := tls.LoadX509KeyPair(s.tlsCert, s.tlsKey)
	if err != nil {
		return nil, fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}

	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

// drain lets calls finish, and then cuts off whoever has stalled.
func drain(web *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()

	if web.Shutdown(ctx) != nil {
		web.Close()
	}
}

// flush sends the last spans, unless the collector keeps it waiting.
func (s service) flush(traces *sdktrace.TracerProvider) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()

	if err := traces.Shutdown(ctx); err != nil {
		s.logger.Warn("the last traces are lost", "error", err)
	}
}
