// Package dakiktest runs the real server on loopback, over a database of the test's own.
//
// Start gives a server whose clock moves only when the test moves it, and that dispatches only when the test says
// so. StartLive gives one on the real clock, with its leader running. A package that uses either needs
//
//	func TestMain(m *testing.M) { postgrestest.Main(m) }
package dakiktest

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
	"github.com/dakik-dev/dakik/server"
)

const adminKey = "the-admin-key-of-a-test"

// Epoch is where the clock of Start begins: a Monday, a minute before 06:00 UTC.
var Epoch = time.Date(2027, time.March, 1, 5, 59, 0, 0, time.UTC)

// Retention is that of every test server.
var Retention = app.Retention{
	Runs: 90 * 24 * time.Hour, Events: 7 * 24 * time.Hour, Executions: 30 * 24 * time.Hour, Audit: 365 * 24 * time.Hour,
	Usage: 1827 * 24 * time.Hour,
}

// Server is a replica under test. Its clients call with the admin key.
type Server struct {
	*client.Client
	Watcher

	URL         string
	AdminKey    string
	DatabaseURL string
	Replica     *app.Replica
	// HTTP speaks HTTP/2 without TLS.
	HTTP *http.Client
	// Clock is nil on a live server.
	Clock *clockwork.FakeClock
	// StopServing does what SIGTERM does first.
	StopServing func()

	tb          testing.TB
	jumping     *jumpingClock
	adjustments []Adjustment
}

// Adjustment changes a replica before it starts.
type Adjustment func(*app.Config)

// Start runs a server that the test drives.
func Start(tb testing.TB, adjustments ...Adjustment) *Server {
	tb.Helper()

	return start(tb, postgrestest.URL(tb), &jumpingClock{FakeClock: clockwork.NewFakeClockAt(Epoch)}, adjustments)
}

// StartLive runs a server that drives itself.
func StartLive(tb testing.TB, adjustments ...Adjustment) *Server {
	tb.Helper()

	return start(tb, postgrestest.URL(tb), nil, adjustments)
}

// StartOn is Start on a database that the test has filled, with a clock that begins at now.
func StartOn(tb testing.TB, databaseURL string, now time.Time, adjustments ...Adjustment) *Server {
	tb.Helper()

	return start(tb, databaseURL, &jumpingClock{FakeClock: clockwork.NewFakeClockAt(now)}, adjustments)
}

// StartReplica runs another server on the same database and clock.
func (s *Server) StartReplica() *Server {
	s.tb.Helper()

	return start(s.tb, s.DatabaseURL, s.jumping, s.adjustments)
}

func start(tb testing.TB, databaseURL string, fake *jumpingClock, adjustments []Adjustment) *Server {
	tb.Helper()

	web := httptest.NewUnstartedServer(nil)

	config := app.Config{
		DB:          postgrestest.Open(tb, databaseURL),
		Clock:       clock.Steady(clockwork.NewRealClock()),
		Logger:      slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		Name:        web.Listener.Addr().String(),
		Version:     "test",
		CORSOrigins: []string{"https://ops.example.org"},
		Retention:   Retention,
		PublicURL:   "https://dakik.example.org",
		MailTick:    time.Minute,

		// It stands still, or a slow transaction of another test could count as a long one.
		MachineClock: clockwork.NewFakeClock(),
	}
	if fake != nil {
		config.Clock = fake
	}

	for _, adjust := range adjustments {
		adjust(&config)
	}

	s := &Server{AdminKey: adminKey, DatabaseURL: databaseURL, Replica: app.New(config), tb: tb, adjustments: adjustments}
	if fake != nil {
		s.Clock, s.jumping = fake.FakeClock, fake
	}

	_, err := s.Replica.Keys.EnsureAdminKey(tb.Context(), adminKey)
	require.NoError(tb, err)
	require.NoError(tb, s.Replica.Brokers.Register(tb.Context()))

	serving, stopServing := context.WithCancel(tb.Context())

	var running sync.WaitGroup

	running.Go(func() { s.Replica.Run(tb.Context()) })

	if fake == nil {
		running.Go(func() { assert.NoError(tb, s.Replica.Lead(serving)) })
	}

	h2c := new(http.Protocols)
	h2c.SetUnencryptedHTTP2(true)

	web.Config = server.NewHTTPServer(s.Replica.Handler(serving), server.StallTimeout)
	web.Start()

	s.URL, s.StopServing, s.HTTP = web.URL, stopServing, &http.Client{Transport: &http.Transport{Protocols: h2c}}
	s.Client = s.Dial(adminKey)
	s.Watcher = Watch(tb, s.Client)

	tb.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
		running.Wait()
	})

	return s
}

// Dial returns clients that call with that key.
func (s *Server) Dial(key string) *client.Client {
	s.tb.Helper()

	dialed, err := client.Dial(client.Config{URL: s.URL, APIKey: key, HTTPClient: s.HTTP})
	require.NoError(s.tb, err)

	return dialed
}

// NewKey creates a key with those roles.
func (s *Server) NewKey(name string, roles ...apiv1.Role) *adminv1.CreateApiKeyResponse {
	s.tb.Helper()

	return s.NewScopedKey(name, nil, roles...)
}

// NewScopedKey creates a key with those roles that is limited to the devices that have those labels.
func (s *Server) NewScopedKey(name string, deviceLabels map[string]string, roles ...apiv1.Role) *adminv1.CreateApiKeyResponse {
	s.tb.Helper()

	created, err := s.Admin.CreateApiKey(s.tb.Context(), &adminv1.CreateApiKeyRequest{Name: name, Roles: roles, DeviceLabels: deviceLabels})
	require.NoError(s.tb, err)

	return created
}

// Dispatch does the leader's work until nothing more is due.
func (s *Server) Dispatch() {
	s.tb.Helper()

	for shard := range int16(automation.Shards) {
		s.repeatWhileDue(func(ctx context.Context) (time.Time, error) { return s.Replica.Automation.Dispatch(ctx, shard) })
	}
}

// Prepare does the leader's work on the bursts that are near.
func (s *Server) Prepare() {
	s.tb.Helper()

	s.repeatWhileDue(s.Replica.Automation.Prepare)
}

func (s *Server) repeatWhileDue(pass func(context.Context) (time.Time, error)) {
	s.tb.Helper()

	for passes := 0; ; passes++ {
		require.Less(s.tb, passes, 1000, "the leader makes no progress")

		next, err := pass(s.tb.Context())
		require.NoError(s.tb, err)

		if next.IsZero() || next.After(s.Clock.Now()) {
			return
		}
	}
}

// Advance moves the clock, forwards or backwards, as if that much time had passed, and then dispatches.
func (s *Server) Advance(by time.Duration) {
	s.tb.Helper()

	s.Clock.Advance(by)
	s.Dispatch()
}

// WithBrokers configures a server with those brokers.
func WithBrokers(brokers ...broker.Broker) Adjustment {
	return func(config *app.Config) { config.Brokers = brokers }
}

// Metrics returns the page that Prometheus scrapes.
func (s *Server) Metrics() string {
	s.tb.Helper()

	request, err := http.NewRequestWithContext(s.tb.Context(), http.MethodGet, s.URL+"/metrics", nil)
	require.NoError(s.tb, err)

	response, err := s.HTTP.Do(request)
	require.NoError(s.tb, err)

	defer response.Body.Close()

	page, err := io.ReadAll(response.Body)
	require.NoError(s.tb, err)

	return string(page)
}
