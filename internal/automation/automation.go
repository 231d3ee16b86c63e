// Package automation is the service for devices, jobs, runs, holds and command types. It has the methods that the API, the
// brokers and the workflows call: each checks its request, takes its locks, and audits what it changes.
//
// The rest of the domain is beneath it:
//
//   - run: the rules for runs, a file for each. Start here.
//   - jobdef, devicedef: the fields and defaults of a job and of a device.
//   - forecast: those rules, run over the days to come.
//   - command: the schemas of payloads.
//   - jobfile, devicefile: jobs, runs and devices in spreadsheets. importfile has what they share.
//   - holdfile: the events of iCalendar files.
//   - usage: the hours and the outputs of activities.
//   - dispatch: the leader's pass, results, and every other change to a run.
//   - prepare: the work of a burst, done before its instant.
//   - slo: the metrics and the targets.
//   - store: the SQL and the locks.
//
// Those above dispatch need no database. Imports run from here through dispatch, prepare and slo to store.
package automation

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/dispatch"
	"github.com/dakik-dev/dakik/internal/automation/prepare"
	"github.com/dakik-dev/dakik/internal/automation/slo"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Config is what the service depends on.
type Config struct {
	DB       *postgres.DB
	Events   *eventlog.Log
	Listener *postgres.Listener
	Clock    clock.Clock
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
	// MinBurst is the fewest jobs due at one instant that are prepared. Zero is the default.
	MinBurst int
}

// Service is the domain. Its methods that take a request expect it to have passed its protovalidate rules.
type Service struct {
	db *postgres.DB
	// stopDB is for holds and safe commands, so that an emergency does not queue behind imports and batches.
	stopDB *postgres.DB
	events *eventlog.Log
	clock  clock.Clock
	// unservedSince is for the leader's check: when it first found that no gateway serves each of some devices.
	unservedSince map[string]time.Time

	catalogs   *store.CatalogCache
	metrics    *slo.Metrics
	dispatcher *dispatch.Dispatcher
	streams    *gatewayStreams
	polls      pollRecord
	// forecasting has room for one.
	forecasting chan struct{}
}

// New returns the service.
func New(config Config) *Service {
	config.Events.Register(eventDomain, &automationv1.Event{})

	s := &Service{
		db:       config.DB.WithLimit(postgres.Changes),
		stopDB:   config.DB.WithLimit(postgres.Stops),
		events:   config.Events,
		clock:    config.Clock,
		catalogs: store.NewCatalogCache(config.Logger),
		metrics:  slo.New(config.DB, config.Clock, config.Metrics),
		streams:  newGatewayStreams(config),

		forecasting: make(chan struct{}, 1),
	}

	s.dispatcher = dispatch.New(dispatch.Config{
		DB: s.db, Events: s.events, Clock: s.clock, Logger: config.Logger, Catalogs: s.catalogs, Metrics: s.metrics,
		MinBurst: cmp.Or(config.MinBurst, prepare.MinBurst),
	})

	return s
}

func (s *Service) dbFor(stop bool) *postgres.DB {
	if stop {
		return s.stopDB
	}

	return s.db
}

func (s *Service) now() time.Time {
	return postgres.Now(s.clock)
}
