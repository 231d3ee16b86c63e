// Package automation turns jobs' occurrences into runs, sends their commands, and takes in the results.
//
// The unit of work is a device. A transaction locks the device's shard, reads what it needs (visit.go), lets pure functions
// (device.go, backlog.go, run.go, retry.go) decide, and writes the outcome and its events with a fixed number of
// statements, whether it covers one device or thousands. Three invariants hold the design together:
//
//   - Whoever changes a run, or a job that may have runs, holds its shard's lock. The unique indexes on the run key
//     and on sent runs would refuse a doubled run or command even if that failed.
//   - Only Dispatch sends, and it opens all of a device's due occurrences before it chooses. So rank and superseding
//     never depend on how the work was batched.
//   - A device with work to come has a job with a next_run_at or a run with a wake_at. Nothing is kept in memory
//     between passes that a new leader would miss, and no sweep is needed.
package automation

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// These bound the callers who wait with a connection behind a hold, an import or a change of command type.
const (
	transactionsAtOnce = 3
	stopsAtOnce        = 2
)

// Config is what the service depends on.
type Config struct {
	DB      *postgres.DB
	Events  *eventlog.Log
	Clock   clockwork.Clock
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

// Service is the domain. Its methods that take a request expect it to have passed its protovalidate rules.
type Service struct {
	db     *postgres.DB
	events *eventlog.Log
	clock  clockwork.Clock
	logger *slog.Logger

	meter   *meter
	catalog atomic.Pointer[catalog]
	shelves [Shards]shelf
	rush    rush
	// stops is for holds and safe commands, so that an emergency does not queue behind imports and batches.
	stops *postgres.DB
	// results are apart from those callers, and take one connection for each shard, as they do its lock.
	results [Shards]*postgres.DB
}

// New returns the service.
func New(config Config) *Service {
	config.Events.Register("automation", &automationv1.Event{})

	// Compiled now, so that the first caller's transaction does not idle through it.
	command.BuiltIn()

	s := &Service{
		db:     config.DB.WithLimit(transactionsAtOnce),
		stops:  config.DB.WithLimit(stopsAtOnce),
		events: config.Events,
		clock:  config.Clock,
		logger: config.Logger,
		meter:  newMeter(config.Metrics),
	}

	for shard := range s.results {
		s.results[shard] = config.DB.WithLimit(1)
	}

	return s
}

func (s *Service) shareFor(stop bool) *postgres.DB {
	if stop {
		return s.stops
	}

	return s.db
}

func (s *Service) now() time.Time {
	return postgres.Now(s.clock)
}
