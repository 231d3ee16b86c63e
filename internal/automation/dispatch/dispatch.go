// Package dispatch changes runs: in the leader's pass, when results come in, and on behalf of callers. It reads through
// package store, lets package run decide, and writes the outcome and its events with a fixed number of statements,
// whether for one device or thousands.
//
// Four invariants hold the design together:
//
//   - Whoever changes a run, or a job that may have runs, has locked its shard. The unique indexes on the run key and
//     on sent runs would refuse a doubled run or command even if that failed.
//   - Only Pass sends, and it creates the runs of all of a device's due occurrences before it chooses. So rank and
//     superseding never depend on how the work was batched.
//   - Nothing unsafe is sent in a shard while a hold has devices there to reach.
//   - A device with work to come has a job with a next_run_at or a run with a wake_at, or waits in the line of a group
//     that has a wake-up or a command in flight. Nothing is kept in memory between passes that a new leader would miss, and no sweep is needed.
package dispatch

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/prepare"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/slo"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Config is what a Dispatcher depends on.
type Config struct {
	DB       *postgres.DB
	Events   *eventlog.Log
	Clock    clock.Clock
	Logger   *slog.Logger
	Catalogs *store.CatalogCache
	Metrics  *slo.Metrics
	// MinBurst is the fewest jobs due at one instant that are prepared.
	MinBurst int
}

// Dispatcher is one replica's. Only the leader calls Pass; any replica may call the rest.
type Dispatcher struct {
	db       *postgres.DB
	events   *eventlog.Log
	clock    clock.Clock
	logger   *slog.Logger
	catalogs *store.CatalogCache
	metrics  *slo.Metrics

	// resultDBs keep results apart from other callers. They take one connection for each shard, as they do its lock.
	resultDBs  [store.Shards]*postgres.DB
	quarantine quarantine
	periods    periods
	// linesPass is held by the loop that is passing over the lines of groups.
	linesPass sync.Mutex
	preparer  *prepare.Preparer

	// outlets is nil if there are no brokers.
	outlets        func(head int64) run.Outlets
	gateways       [preparing + 1]shardGateways
	linesExpiredAt [store.Shards]time.Time
}

// New returns a Dispatcher.
func New(config Config) *Dispatcher {
	d := &Dispatcher{
		db:       config.DB,
		events:   config.Events,
		clock:    config.Clock,
		logger:   config.Logger,
		catalogs: config.Catalogs,
		metrics:  config.Metrics,

		quarantine: quarantine{since: map[string]time.Time{}},
	}

	d.preparer = prepare.New(prepare.Config{
		DB: config.DB.WithLimit(postgres.Preparing), DispatchDB: config.DB, Clock: config.Clock, Catalogs: config.Catalogs, Metrics: config.Metrics,
		MinBurst: config.MinBurst, Decide: d.decideAhead,
		NewGate: func(ctx context.Context) (*run.Gate, error) { return d.newGate(ctx, preparing) },
	})

	for shard := range store.Shards {
		d.resultDBs[shard] = config.DB.WithLimit(postgres.ShardResults)
	}

	return d
}

func (d *Dispatcher) now() time.Time {
	return postgres.Now(d.clock)
}
